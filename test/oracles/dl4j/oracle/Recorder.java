import java.io.File;
import java.nio.file.Files;
import java.util.*;
import java.util.stream.*;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.util.ModelSerializer;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.*;
import org.nd4j.linalg.factory.Nd4j;

/** Trains a network briefly, saves it, and records what the saved copy gives. It compiles with each version of DL4J. */
public class Recorder {
  static File folder;
  static String only = "";
  static final Random RANDOM = new Random(1);

  interface Work {
    void run() throws Exception;
  }

  static void start(String[] args) {
    folder = new File(args[0]);
    if (args.length > 1) only = args[1];
  }

  /** A fault is recorded too, so that it fails one test. */
  static void record(String name, Work work) throws Exception {
    if (!java.util.regex.Pattern.compile(only).matcher(name).find()) return;
    RANDOM.setSeed(name.hashCode());
    try {
      work.run();
    } catch (Exception fault) {
      Files.writeString(new File(folder, name + ".fault").toPath(), fault + " " + fault.getCause());
    }
  }

  static INDArray random(int... shape) {
    float[] data = new float[Arrays.stream(shape).reduce(1, (a, b) -> a * b)];
    for (int i = 0; i < data.length; i++) data[i] = (float) RANDOM.nextGaussian();
    return Nd4j.create(data, shape, 'c');
  }

  static int[] shapeOf(INDArray array) {
    return IntStream.range(0, array.rank()).map(axis -> (int) array.size(axis)).toArray();
  }

  static INDArray[] copies(INDArray[] arrays) {
    return Arrays.stream(arrays).map(INDArray::dup).toArray(INDArray[]::new);
  }

  static String json(INDArray... arrays) {
    return Arrays.stream(arrays)
        .map(array -> "{\"shape\":" + Arrays.toString(shapeOf(array)) + ",\"data\":"
            + Arrays.toString(array.dup('c').data().asFloat()) + "}")
        .collect(Collectors.joining(",", "[", "]"));
  }

  static void write(String name, INDArray[] inputs, INDArray... outputs) throws Exception {
    String text = "{\"inputs\":" + json(inputs) + ",\"outputs\":" + json(outputs) + "}";
    Files.writeString(new File(folder, name + ".json").toPath(), text);
  }

  static File zip(String name) {
    return new File(folder, name + ".zip");
  }

  /** A few steps barely move a bias, so every parameter is shaken first. */
  static void shake(INDArray parameters) {
    float[] data = parameters.dup().data().asFloat();
    for (int i = 0; i < data.length; i++) data[i] += 0.5f * (RANDOM.nextFloat() - 0.5f);
    parameters.assign(Nd4j.create(data, shapeOf(parameters), 'c'));
  }

  static MultiLayerNetwork trained(MultiLayerNetwork network, INDArray x, int steps) {
    network.init();
    if (network.numParams() == 0) return network;
    shake(network.params());
    INDArray labels = random(shapeOf(network.output(x.dup())));
    for (int step = 0; step < steps; step++) network.fit(new DataSet(x.dup(), labels));
    return network;
  }

  static ComputationGraph trained(ComputationGraph network, INDArray[] inputs, int steps) {
    network.init();
    shake(network.params());
    INDArray[] labels = Arrays.stream(network.output(copies(inputs))).map(y -> random(shapeOf(y))).toArray(INDArray[]::new);
    for (int step = 0; step < steps; step++) network.fit(new MultiDataSet(copies(inputs), labels));
    return network;
  }

  static void save(String name, MultiLayerNetwork network, INDArray x) throws Exception {
    ModelSerializer.writeModel(network, zip(name), false);
    write(name, new INDArray[] {x}, ModelSerializer.restoreMultiLayerNetwork(zip(name), false).output(x.dup()));
  }

  static void save(String name, ComputationGraph network, INDArray... inputs) throws Exception {
    ModelSerializer.writeModel(network, zip(name), false);
    write(name, inputs, ModelSerializer.restoreComputationGraph(zip(name), false).output(copies(inputs)));
  }
}
