"""Trains models on made-up data, and pickles them into a folder for sklearn2pmml's converter.

    python train.py FOLDER [bench]
"""
import sys
import warnings

import joblib
import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn import ensemble, linear_model, neural_network, preprocessing, svm, tree
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn2pmml.decoration import CategoricalDomain, ContinuousDomain
from sklearn2pmml.pipeline import PMMLPipeline
from sklearn2pmml.preprocessing import ExpressionTransformer, MultiLookupTransformer
from sklearn2pmml.statsmodels import StatsModelsClassifier, StatsModelsRegressor
from statsmodels.api import GLM, Logit, families
from xgboost import XGBClassifier, XGBRegressor

warnings.simplefilter("ignore")
folder, is_bench = sys.argv[1], len(sys.argv) > 2
random = np.random.default_rng(0)
rows = 3000 if is_bench else 400
NUMBERS = ["a", "b", "c (cm)", "d"] + [f"x{i}" for i in range(16 * is_bench)]
table = pd.DataFrame(random.normal(size=(rows, len(NUMBERS))), columns=NUMBERS)
table["colour"] = random.choice(["red", "green", "deep blue", "grün"], rows)
table["shop"] = random.choice([f"s{i}" for i in range(90)], rows)
table["size"] = random.integers(1, 6, rows)
amount = table.a + table.b * table.d + (table.colour == "red") + table["size"] / 3
amount = (amount + table.shop.str[1:].astype(int) % 3 + random.normal(size=rows) / 2).rename("amount")
TARGETS = {
    "number": amount,
    "two": (amount > amount.median()).astype(int).rename("sold"),
    "three": pd.qcut(amount, 3, labels=["low", "mid", "high"]).astype(str).rename("band"),
    "count": amount.clip(0).round().rename("visits"),
}
gappy = table.copy()
gappy[NUMBERS] = table[NUMBERS].mask(random.random((rows, len(NUMBERS))) < 0.1)


def encoded():
    lenient = dict(invalid_value_treatment="as_missing", missing_value_replacement="red")
    numbers = make_pipeline(ContinuousDomain(invalid_value_treatment="as_is"), SimpleImputer(), preprocessing.StandardScaler())
    return ColumnTransformer([
        ("numbers", numbers, NUMBERS),
        ("colour", make_pipeline(CategoricalDomain(**lenient), preprocessing.OneHotEncoder(sparse_output=False)), ["colour"]),
        ("size", preprocessing.OneHotEncoder(sparse_output=False), ["size"]),
    ])


def engineered():
    clipped = ContinuousDomain(outlier_treatment="as_extreme_values", low_value=-1, high_value=1, missing_value_replacement=0.5, invalid_value_treatment="as_is")
    return ColumnTransformer([
        ("clipped", make_pipeline(clipped, preprocessing.PolynomialFeatures(2), PCA(3)), ["a"]),
        ("formula", ExpressionTransformer("numpy.log(numpy.abs(X[0]) + 1) if X[1] > 0 else X[0] * X[1]"), ["b", "d"]),
        ("bins", preprocessing.KBinsDiscretizer(4, encode="onehot-dense"), ["c (cm)"]),
        ("lookup", MultiLookupTransformer({("red", "s1"): 1.5, ("green", "s2"): -1.0}, 0.25), ["colour", "shop"]),
        ("shop", preprocessing.OrdinalEncoder(), ["shop"]),
    ])


def categories():
    lenient = dict(dtype="category", invalid_value_treatment="as_missing")
    columns = [(name, CategoricalDomain(**lenient), [name]) for name in ["colour", "shop"]]
    numbers = ("numbers", "passthrough", [*NUMBERS, "size"])
    return ColumnTransformer([*columns, numbers], verbose_feature_names_out=False).set_output(transform="pandas")


def save(name, model, target, data=table, prepare=None, **options):
    pipeline = PMMLPipeline([*([("prepare", prepare())] if prepare else []), ("model", model)])
    pipeline.fit(data, TARGETS[target])
    if options:
        pipeline.configure(**options)
    joblib.dump(pipeline, f"{folder}/{name}.pkl")


def boosters(count, depth):
    xgboost = dict(n_estimators=count, max_depth=depth, enable_categorical=True, n_jobs=1)
    lightgbm = dict(n_estimators=count, min_child_samples=5, min_data_per_group=3, verbose=-1, n_jobs=1)
    return xgboost, lightgbm


if is_bench:
    xgboost, lightgbm = boosters(500, 6)
    save("random-forest", ensemble.RandomForestClassifier(300, max_depth=8, random_state=0), "three", table[NUMBERS])
    save("xgboost", XGBClassifier(**xgboost), "two", gappy[NUMBERS])
    save("lightgbm", LGBMRegressor(**lightgbm), "number", gappy, categories)
    sys.exit()

few, (xgboost, lightgbm) = dict(n_estimators=5, random_state=0), boosters(6, 4)
voters = [("tree", tree.DecisionTreeClassifier(max_depth=3, random_state=0)), ("line", linear_model.LogisticRegression())]
network = dict(hidden_layer_sizes=(6, 4), max_iter=30, random_state=0)
for name, model, target in [
    ("linear", linear_model.Ridge(), "number"),
    ("logistic-2", linear_model.LogisticRegression(), "two"),
    ("logistic-3", linear_model.LogisticRegression(), "three"),
    ("poisson", linear_model.PoissonRegressor(), "count"),
    ("statsmodels-glm", StatsModelsRegressor(GLM, family=families.Poisson()), "count"),
    ("tree", tree.DecisionTreeClassifier(max_depth=5, random_state=0), "three"),
    ("forest", ensemble.RandomForestClassifier(40, max_depth=4, random_state=0), "three"),
    ("extra-trees", ensemble.ExtraTreesRegressor(max_depth=6, **few), "number"),
    ("boosting-3", ensemble.GradientBoostingClassifier(**few), "three"),
    ("boosting", ensemble.GradientBoostingRegressor(**few), "number"),
    ("voting", ensemble.VotingClassifier(voters, voting="soft", weights=[1, 2]), "three"),
    ("stacking", ensemble.StackingClassifier(voters, cv=2), "two"),
    ("isolation", ensemble.IsolationForest(max_samples=32, **few), "two"),
    ("network-2", neural_network.MLPClassifier(activation="tanh", **network), "two"),
    ("network-3", neural_network.MLPClassifier(**network), "three"),
    ("network", neural_network.MLPRegressor(activation="logistic", **network), "number"),
    ("svm-rbf", svm.SVC(), "three"),
    ("svm-poly", svm.SVC(kernel="poly"), "two"),
    ("svm-sigmoid", svm.SVR(kernel="sigmoid"), "number"),
    ("svm-linear", svm.LinearSVC(), "three"),
]:
    save(name, model, target, prepare=encoded)
save("statsmodels-logit", StatsModelsClassifier(Logit), "two", table[NUMBERS])
save("engineered", linear_model.LinearRegression(), "number", prepare=engineered)
save("forest-gaps", ensemble.RandomForestRegressor(max_depth=6, **few), "number", gappy[NUMBERS], allow_missing=True, compact=False)
save("forest-flat", ensemble.RandomForestClassifier(max_depth=5, **few), "two", table[NUMBERS], flat=True)
save("histogram", ensemble.HistGradientBoostingClassifier(max_iter=4), "three", gappy[NUMBERS])
for target in ["number", "two", "three"]:
    XGB, LGBM = (XGBRegressor, LGBMRegressor) if target == "number" else (XGBClassifier, LGBMClassifier)
    TARGETS["coded"] = TARGETS[target] if target != "three" else TARGETS[target].astype("category").cat.codes.rename("band")
    save(f"xgboost-{target}", XGB(**xgboost), "coded", gappy, categories, compact=target != "two")
    save(f"lightgbm-{target}", LGBM(**lightgbm), target, gappy, categories, compact=target != "two")
