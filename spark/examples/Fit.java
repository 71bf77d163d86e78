import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.util.ModelSerializer;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/** Fit TRAINING.csv NETWORK.zip: fits a classifier to rows of a label and features, and prints its output for each. */
public class Fit {
  public static void main(String[] args) throws Exception {
    double[][] rows = Files.readAllLines(Path.of(args[0])).stream()
        .map(line -> Arrays.stream(line.split(",")).mapToDouble(Double::parseDouble).toArray())
        .toArray(double[][]::new);
    int classes = 1 + Arrays.stream(rows).mapToInt(row -> (int) row[0]).max().orElseThrow();
    INDArray features = Nd4j.create(
        Arrays.stream(rows).map(row -> Arrays.copyOfRange(row, 1, row.length)).toArray(double[][]::new));
    INDArray labels = Nd4j.zeros(rows.length, classes);
    for (int row = 0; row < rows.length; row++) labels.putScalar(row, (int) rows[row][0], 1);

    MultiLayerNetwork network = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
        .seed(1)
        .updater(new Adam(0.05))
        .list()
        .layer(new DenseLayer.Builder().nIn(features.columns()).nOut(16).activation(Activation.TANH).build())
        .layer(new OutputLayer.Builder(LossFunction.MCXENT).nIn(16).nOut(classes).activation(Activation.SOFTMAX).build())
        .build());
    network.init();
    for (int epoch = 0; epoch < 60; epoch++) network.fit(features, labels);
    ModelSerializer.writeModel(network, new File(args[1]), false);
    System.out.println(Arrays.deepToString(network.output(features).toDoubleMatrix()));
  }
}
