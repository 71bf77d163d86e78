import java.util.function.Consumer;
import org.deeplearning4j.nn.conf.*;
import org.deeplearning4j.nn.conf.graph.*;
import org.deeplearning4j.nn.conf.graph.rnn.*;
import org.deeplearning4j.nn.conf.layers.*;
import org.deeplearning4j.nn.conf.preprocessor.*;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.modelimport.keras.KerasModelImport;
import org.deeplearning4j.nn.modelimport.keras.preprocessors.*;
import org.deeplearning4j.preprocessors.*;
import org.deeplearning4j.util.ModelSerializer;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.*;
import org.nd4j.linalg.dataset.api.preprocessor.*;
import org.deeplearning4j.nn.conf.inputs.InputType;

/** Vertices, preprocessors and normalisers. */
public class Graphs extends Layers {
  static ComputationGraph graph(Consumer<ComputationGraphConfiguration.GraphBuilder> wiring) {
    var builder = base().graphBuilder().validateOutputLayerConfig(false).allowNoOutput(true);
    wiring.accept(builder);
    return new ComputationGraph(builder.build());
  }

  static Layer output(int nIn) {
    return new OutputLayer.Builder(MSE).nIn(nIn).nOut(2).build();
  }

  static ComputationGraph twoWays() {
    return graph(g -> {
      g.addInputs("b", "a").layer("p", dense(4).nIn(3).build(), "a").layer("q", dense(4).nIn(5).build(), "b");
      for (var op : ElementWiseVertex.Op.values()) g.addVertex(op.name(), new ElementWiseVertex(op), "p", "q");
      g.addVertex("all", new MergeVertex(), "Add", "Subtract", "Product", "Average", "Max").addVertex("part", new SubsetVertex(1, 18), "all")
          .addVertex("scaled", new ScaleVertex(0.7), "part").addVertex("shifted", new FrozenVertex(new ShiftVertex(0.2)), "scaled")
          .addVertex("unit", new L2NormalizeVertex(), "shifted").addVertex("apart", new L2Vertex(), "p", "q")
          .layer("z", output(18), "unit").layer("y", output(1), "apart").setOutputs("z", "y");
    });
  }

  static void run(String name, int steps, Consumer<ComputationGraphConfiguration.GraphBuilder> wiring, INDArray... inputs) throws Exception {
    record(name, () -> save(name, trained(graph(wiring), inputs, steps), inputs));
  }

  static void prepared(String name, INDArray x, int width, InputPreProcessor... stages) throws Exception {
    run(name, 0, g -> g.addInputs("x").addVertex("ready", new PreprocessorVertex(new ComposableInputPreProcessor(stages)), "x")
        .layer("y", output(width), "ready").setOutputs("y"), x);
  }

  static void normalised(String name, DataNormalization normaliser, InputType type, INDArray x, Layer... layers) throws Exception {
    record(name, () -> {
      var network = trained(network(type, layers), x, 2);
      normaliser.fit(new DataSet(x.dup(), random(shapeOf(network.output(x))).muli(5).addi(20)));
      ModelSerializer.writeModel(network, zip(name), false);
      ModelSerializer.addNormalizerToModel(zip(name), normaliser);
      DataNormalization saved = ModelSerializer.restoreNormalizerFromFile(zip(name));
      INDArray scaled = x.dup();
      saved.transform(scaled);
      INDArray y = network.output(scaled);
      if (saved.isFitLabel()) saved.revertLabels(y);
      write(name, new INDArray[] {x}, y);
    });
  }

  static void normalised(String name, MultiDataNormalization normaliser) throws Exception {
    record(name, () -> {
      INDArray[] inputs = {random(4, 5).muli(3).addi(9), random(4, 3)};
      ComputationGraph network = trained(twoWays(), inputs, 0);
      normaliser.fit(new MultiDataSet(copies(inputs), new INDArray[] {random(4, 2).addi(7), random(4, 2).muli(4)}));
      ModelSerializer.writeModel(network, zip(name), false);
      ModelSerializer.addNormalizerToModel(zip(name), normaliser);
      MultiDataSet scaled = new MultiDataSet(copies(inputs), new INDArray[] {random(4, 2), random(4, 2)});
      normaliser.preProcess(scaled);
      INDArray[] outputs = network.output(scaled.getFeatures());
      normaliser.revertLabels(outputs);
      write(name, inputs, outputs);
    });
  }

  static void normalisers() throws Exception {
    for (boolean fitsLabels : new boolean[] {false, true}) {
      for (DataNormalization each : new DataNormalization[] {new NormalizerStandardize(), new NormalizerMinMaxScaler(-1, 2)}) {
        each.fitLabel(fitsLabels);
        INDArray x = random(5, 4).muli(3).addi(10);
        normalised(each.getType() + (fitsLabels ? " with labels" : ""), each, InputType.feedForward(4), x, dense(5).build(), out());
      }
    }
    var inTime = new NormalizerStandardize();
    inTime.fitLabel(true);
    normalised("normalised sequence", inTime, InputType.recurrent(4), random(2, 4, 6).addi(3), lstm(RNNFormat.NCW).build(), rnnOut(RNNFormat.NCW));
    normalised("normalised pixels", new ImagePreProcessingScaler(-1, 1), InputType.convolutional(5, 6, 3), random(2, 3, 5, 6).muli(40).addi(128), conv(CNN2DFormat.NCHW).build(), out());
    for (AbstractMultiDataSetNormalizer<?> each : java.util.List.of(new MultiNormalizerStandardize(), new MultiNormalizerMinMaxScaler(1, 3))) {
      each.fitLabel(true);
      normalised(each.getType().name(), each);
    }
    normalised("MULTI_HYBRID", new MultiNormalizerHybrid().standardizeAllInputs().minMaxScaleInput(1, -2, 2).standardizeOutput(1));
  }

  static void all() throws Exception {
    INDArray[] two = {random(3, 5), random(3, 3)};
    record("vertices", () -> save("vertices", trained(twoWays(), two, 0), two));
    run("stacked", 2, g -> g.addInputs("a", "b").addVertex("both", new StackVertex(), "a", "b").layer("shared", dense(4).nIn(3).build(), "both")
        .addVertex("second", new UnstackVertex(1, 2), "shared").addVertex("first", new UnstackVertex(0, 2), "shared")
        .addVertex("all", new MergeVertex(), "second", "first").layer("y", output(8), "all").setOutputs("y"), random(2, 3), random(2, 3));
    run("encoder and decoder", 0, g -> g.addInputs("x", "z").addVertex("back", new ReverseTimeSeriesVertex(), "x").layer("encoder", lstm(RNNFormat.NCW).nIn(4).build(), "back")
        .addVertex("last", new LastTimeStepVertex("x"), "encoder").addVertex("again", new DuplicateToTimeSeriesVertex("z"), "last")
        .addVertex("all", new MergeVertex(), "z", "again").layer("y", new RnnOutputLayer.Builder(MSE).nIn(7).nOut(2).build(), "all").setOutputs("y"), random(2, 4, 5), random(2, 2, 3));
    run("attention vertex", 0, g -> g.addInputs("q", "k").addVertex("seen", new AttentionVertex.Builder().nInQueries(3).nInKeys(4).nInValues(4).nOut(6).nHeads(2).projectInput(true).build(), "q", "k", "k")
        .layer("y", new RnnOutputLayer.Builder(MSE).nIn(6).nOut(2).build(), "seen").setOutputs("y"), random(2, 3, 2), random(2, 4, 5));
    for (char order : "cf".toCharArray())
      run("fixed reshape " + order, 0, g -> g.addInputs("x").layer("maps", conv(CNN2DFormat.NCHW).nIn(2).build(), "x").addVertex("cut", new PoolHelperVertex(), "maps")
          .addVertex("unit", new L2NormalizeVertex(), "cut").addVertex("flat", new ReshapeVertex(order, new int[] {-1, 24}, null), "unit").layer("y", output(24), "flat").setOutputs("y"), random(2, 2, 5, 5));
    for (CNN2DFormat f : CNN2DFormat.values())
      run("residual " + f, 2, g -> g.addInputs("x").layer("a", conv(f).convolutionMode(ConvolutionMode.Same).build(), "x").layer("b", conv(f).convolutionMode(ConvolutionMode.Same).build(), "a")
          .addVertex("sum", new ElementWiseVertex(ElementWiseVertex.Op.Add), "a", "b").addVertex("all", new MergeVertex(), "sum", "a").layer("y", out(), "all").setOutputs("y")
          .setInputTypes(InputType.convolutional(5, 6, 3, f)), f == CNN2DFormat.NCHW ? random(2, 3, 5, 6) : random(2, 5, 6, 3));
    prepared("frames", random(2, 12, 5), 12, new RnnToCnnPreProcessor(2, 3, 2), new CnnToRnnPreProcessor(2, 3, 2), new RnnToFeedForwardPreProcessor());
    prepared("flat volumes", random(2, 24), 24, new FeedForwardToCnn3DPreProcessor(2, 3, 2, 2, false), new Cnn3DToFeedForwardPreProcessor(2, 3, 2, 2, false));
    prepared("keras shapes", random(2, 12), 12, new ReshapePreprocessor(new long[] {12}, new long[] {3, 4}, false, null), new PermutePreprocessor(2, 1), new KerasFlattenRnnPreprocessor(4, 3));
    prepared("keras flatten", random(2, 2, 3, 4), 24, new TensorFlowCnnToFeedForwardPreProcessor(3, 4, 2));
    record("keras", () -> {
      for (String name : new String[] {"pictures", "text"}) {
        String file = folder + "/../keras/" + name;
        if (!new java.io.File(file + ".h5").exists()) continue; // There is no TensorFlow.
        INDArray x = name.equals("text") ? org.nd4j.linalg.factory.Nd4j.createFromArray(new float[][] {{1, 4, 0, 8, 2, 2}, {7, 3, 5, 6, 1, 0}}) : random(2, 8, 10, 3);
        if (name.equals("text")) save("imported " + name, KerasModelImport.importKerasSequentialModelAndWeights(file + ".h5", false), x);
        else save("imported " + name, KerasModelImport.importKerasModelAndWeights(file + ".h5", false), x);
      }
    });
    normalisers();
  }
}
