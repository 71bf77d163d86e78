import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.weights.WeightInit;
import org.deeplearning4j.spark.api.RDDTrainingApproach;
import org.deeplearning4j.spark.api.Repartition;
import org.deeplearning4j.spark.impl.multilayer.SparkDl4jMultiLayer;
import org.deeplearning4j.spark.impl.paramavg.ParameterAveragingTrainingMaster;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/** DL4J's parameter averaging at its quickest: cached minibatches, no export, no shuffle, and one average a pass. */
public class Dl4jOnSpark {
  private final JavaRDD<DataSet> batches;
  private final SparkDl4jMultiLayer network;

  /** `rows` has features and a label. `layers` starts with the features, and ends with the classes. */
  public Dl4jOnSpark(JavaSparkContext context, Dataset<Row> rows, List<Integer> layers, int batchSize, double stepSize) {
    int last = layers.size() - 1;
    int classes = layers.get(last);
    batches = rows.javaRDD().mapPartitions(part -> inBatches(part, batchSize, classes).iterator()).cache();
    var builder = new NeuralNetConfiguration.Builder().seed(1).weightInit(WeightInit.XAVIER).updater(new Adam(stepSize)).list();
    for (int layer = 1; layer < last; layer++)
      builder.layer(new DenseLayer.Builder().nIn(layers.get(layer - 1)).nOut(layers.get(layer)).activation(Activation.RELU).build());
    builder.layer(
        new OutputLayer.Builder(LossFunction.MCXENT).nIn(layers.get(last - 1)).nOut(classes).activation(Activation.SOFTMAX).build());
    var master = new ParameterAveragingTrainingMaster.Builder(batchSize)
        .batchSizePerWorker(batchSize)
        .averagingFrequency(1 << 16)
        .workerPrefetchNumBatches(0)
        .rddTrainingApproach(RDDTrainingApproach.Direct)
        .storageLevel(batches.getStorageLevel())
        .repartionData(Repartition.Never)
        .build();
    network = new SparkDl4jMultiLayer(context, builder.build(), master);
  }

  public void fitEpoch() {
    network.fit(batches);
  }

  public double accuracy(Dataset<Row> rows) {
    int classes = (int) network.getNetwork().layerSize(network.getNetwork().getnLayers() - 1);
    DataSet all = inBatches(rows.collectAsList().iterator(), 1 << 16, classes).get(0);
    int[] predicted = network.getNetwork().predict(all.getFeatures());
    int[] labels = all.getLabels().argMax(1).toIntVector();
    int right = 0;
    for (int row = 0; row < labels.length; row++) if (predicted[row] == labels[row]) right++;
    return (double) right / labels.length;
  }

  public void close() {
    batches.unpersist();
  }

  private static List<DataSet> inBatches(Iterator<Row> rows, int size, int classes) {
    List<DataSet> batches = new ArrayList<>();
    while (rows.hasNext()) {
      float[] features = null;
      float[] labels = new float[size * classes];
      int count = 0;
      int width = 0;
      for (; count < size && rows.hasNext(); count++) {
        Row row = rows.next();
        double[] values = row.<Vector>getAs(0).toArray();
        width = values.length;
        if (features == null) features = new float[size * width];
        for (int column = 0; column < width; column++) features[count * width + column] = (float) values[column];
        labels[count * classes + (int) row.getDouble(1)] = 1;
      }
      batches.add(new DataSet(
          Nd4j.create(Arrays.copyOf(features, count * width), new int[] {count, width}),
          Nd4j.create(Arrays.copyOf(labels, count * classes), new int[] {count, classes})));
    }
    return batches;
  }
}
