import org.deeplearning4j.nn.conf.*;
import org.deeplearning4j.nn.conf.graph.*;
import org.deeplearning4j.nn.conf.graph.rnn.*;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.*;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/** What 0.9.1 saves. */
public class OldNetworks extends Recorder {
  static NeuralNetConfiguration.Builder base() {
    return new NeuralNetConfiguration.Builder().seed(1).learningRate(0.01).activation(Activation.TANH);
  }

  static void net(String name, InputType type, INDArray x, Layer... layers) throws Exception {
    record(name, () -> save(name, trained(new MultiLayerNetwork(base().list(layers).setInputType(type).build()), x, 2), x));
  }

  static Layer dense(int size) {
    return new DenseLayer.Builder().nOut(size).build();
  }

  static Layer out() {
    return new OutputLayer.Builder(LossFunction.MSE).nOut(3).activation(Activation.IDENTITY).build();
  }

  static Layer rnnOut() {
    return new RnnOutputLayer.Builder(LossFunction.MSE).nOut(3).activation(Activation.SOFTMAX).build();
  }

  /** Branches of one size, whose numbers pass 15 and whose names count down, so that any other order swaps them. */
  static void branches(String name, int count) throws Exception {
    var graph = base().graphBuilder().addInputs("x");
    String stem = "x";
    for (int i = 0; i < 12; i++) {
      graph.addVertex("stem" + i, new ScaleVertex(1), stem);
      stem = "stem" + i;
    }
    String[] names = new String[count];
    for (int i = 0; i < count; i++) graph.addLayer(names[i] = String.valueOf(count - i), dense(2), stem);
    graph.addVertex("all", new MergeVertex(), names).addLayer("y", out(), "all").setOutputs("y").setInputTypes(InputType.feedForward(3));
    INDArray[] x = {random(2, 3)};
    record(name, () -> save(name, trained(new ComputationGraph(graph.build()), x, 2), x));
  }

  public static void main(String[] args) throws Exception {
    start(args);
    net("old dense", InputType.feedForward(4), random(3, 4), dense(5), new BatchNormalization.Builder().build(), new DropoutLayer.Builder(0.5).build(), out());
    for (Activation each : Activation.values())
      net("old activation " + each, InputType.feedForward(16), random(2, 16).muli(3), new ActivationLayer.Builder().activation(each).build(), out());
    for (PoolingType type : new PoolingType[] {PoolingType.MAX, PoolingType.AVG})
      for (ConvolutionMode mode : new ConvolutionMode[] {ConvolutionMode.Truncate, ConvolutionMode.Same})
        net("old pictures " + type + " " + mode, InputType.convolutional(7, 8, 2), random(2, 2, 7, 8), new ZeroPaddingLayer.Builder(1, 0, 2, 1).build(),
            new ConvolutionLayer.Builder(3, 2).nOut(4).convolutionMode(mode).build(), new BatchNormalization.Builder().build(), new LocalResponseNormalization.Builder().alpha(0.2).build(),
            new SubsamplingLayer.Builder(type).kernelSize(3, 3).stride(2, 2).padding(1, 1).convolutionMode(mode).build(), out());
    net("old sequences", InputType.recurrent(4), random(2, 4, 6), new GravesLSTM.Builder().nOut(5).build(), dense(4), new LSTM.Builder().nOut(3).build(),
        new GravesBidirectionalLSTM.Builder().nOut(4).build(), rnnOut());
    net("old convolution 1D", InputType.recurrent(4), random(2, 4, 6), new Convolution1DLayer.Builder(3).nIn(4).nOut(5).convolutionMode(ConvolutionMode.Same).build(),
        new Subsampling1DLayer.Builder(SubsamplingLayer.PoolingType.MAX, 2, 2).build(), new GlobalPoolingLayer.Builder(PoolingType.AVG).build(), out());
    branches("old graph of 6 branches", 6);
    branches("old graph of 22 branches", 22);
  }
}
