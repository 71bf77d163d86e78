"""Clusters a file of float32 rows with scikit-learn: cluster.py FILE METHOD THRESHOLD. Prints the time and the labels."""
import json
import sys
import time

import numpy as np
from sklearn.cluster import DBSCAN, AgglomerativeClustering

path, method, threshold = sys.argv[1:]
rows = np.fromfile(path, np.float32).reshape(-1, 128)
rows /= np.linalg.norm(rows, axis=1, keepdims=True)
distance = 1 - float(threshold)
if method == "average":
    model = AgglomerativeClustering(None, metric="cosine", linkage="average", distance_threshold=distance)
else:
    # Between unit vectors this ranks as the cosine does, and has scikit-learn's fastest search.
    model = DBSCAN(eps=(2 * distance) ** 0.5, min_samples=1, algorithm="brute")
start = time.perf_counter()
labels = model.fit_predict(rows)
print(json.dumps({"seconds": time.perf_counter() - start, "labels": labels.tolist()}))
