import org.deeplearning4j.nn.conf.*;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.*;
import org.deeplearning4j.nn.conf.layers.convolutional.*;
import org.deeplearning4j.nn.conf.layers.misc.*;
import org.deeplearning4j.nn.conf.layers.objdetect.Yolo2OutputLayer;
import org.deeplearning4j.nn.conf.layers.recurrent.*;
import org.deeplearning4j.nn.conf.layers.util.*;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.activations.*;
import org.nd4j.linalg.activations.impl.*;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/** Sequential networks. */
public class Layers extends Recorder {
  static final LossFunction MSE = LossFunction.MSE;
  /** 0 where DL4J can run a layer, and cannot train it. */
  static int steps = 2;

  static NeuralNetConfiguration.Builder base() {
    return new NeuralNetConfiguration.Builder().seed(1).updater(new Adam(0.02)).activation(Activation.TANH)
        .trainingWorkspaceMode(WorkspaceMode.NONE).inferenceWorkspaceMode(WorkspaceMode.NONE);
  }

  static MultiLayerNetwork network(InputType type, Layer... layers) {
    var list = base().list(layers).validateOutputLayerConfig(false);
    return new MultiLayerNetwork((type == null ? list : list.setInputType(type)).build());
  }

  static void net(String name, InputType type, INDArray x, Layer... layers) throws Exception {
    record(name, () -> save(name, trained(network(type, layers), x, steps), x));
  }

  static OutputLayer out() {
    return new OutputLayer.Builder(MSE).nOut(3).activation(Activation.IDENTITY).build();
  }

  static RnnOutputLayer rnnOut(RNNFormat format) {
    return new RnnOutputLayer.Builder(MSE).nOut(3).dataFormat(format).activation(Activation.SOFTMAX).build();
  }

  static DenseLayer.Builder dense(int size) {
    return new DenseLayer.Builder().nOut(size);
  }

  static void rows(String name, Layer... layers) throws Exception {
    net(name, InputType.feedForward(4), random(3, 4).muli(2), layers);
  }

  static void rows() throws Exception {
    rows("dense", dense(5).hasBias(false).build(), new DropoutLayer(0.5), new BatchNormalization(), dense(6).hasLayerNorm(true).build(),
        new ElementWiseMultiplicationLayer.Builder().nOut(6).build(), new FrozenLayerWithBackprop(dense(4).build()), new PReLULayer.Builder().inputShape(4).build(), out());
    rows("frozen", new FrozenLayer(dense(5).build()), new AutoEncoder.Builder().nOut(4).build(), dense(3).build(), new LossLayer.Builder(MSE).activation(Activation.SOFTMAX).build());
    rows("centre loss", dense(5).build(), new CenterLossOutputLayer.Builder(MSE).nOut(3).build());
    rows("batch norm with variances", new BatchNormalization.Builder().useLogStd(false).eps(0.01).build(), out());
    for (double beta : new double[] {0, 0.5})
      rows("batch norm locked at " + beta, dense(5).build(), new BatchNormalization.Builder(2, beta, true).build(), out());
    rows("repeat", dense(5).build(), new RepeatVector.Builder().repetitionFactor(4).build(), rnnOut(RNNFormat.NCW));
    record("double", () -> {
      INDArray x = random(3, 4).castTo(DataType.DOUBLE);
      save("double", trained(network(InputType.feedForward(4), dense(5).build(), out()), x, 2).convertDataType(DataType.DOUBLE), x);
    });
    INDArray indices = Nd4j.createFromArray(new float[][] {{0, 6, 2, 1}, {3, 3.7f, 5, 0}});
    net("embedding", null, indices.reshape(8, 1), new EmbeddingLayer.Builder().nIn(7).nOut(4).hasBias(true).build(), new OutputLayer.Builder(MSE).nIn(4).nOut(2).build());
    sequences(RNNFormat.NCW, "sequence loss", lstm(RNNFormat.NCW).build(), new RnnLossLayer.Builder(MSE).activation(Activation.SOFTMAX).build());
    for (RNNFormat format : RNNFormat.values())
      net("embedding sequence " + format, null, indices, new EmbeddingSequenceLayer.Builder().nIn(7).nOut(5).outputDataFormat(format).build(),
          new LSTM.Builder().nIn(5).nOut(3).dataFormat(format).build(), new RnnOutputLayer.Builder(MSE).nIn(3).nOut(2).dataFormat(format).build());
  }

  static void activations() throws Exception {
    var all = new java.util.ArrayList<IActivation>(java.util.List.of(new ActivationReLU(1.0, null, null), new ActivationReLU(1.5, 0.5, 0.1),
        new ActivationReLU(null, null, 0.2), new ActivationGELU(true), new ActivationELU(0.5), new ActivationLReLU(0.3), new ActivationThresholdedReLU(0.3)));
    for (Activation each : Activation.values()) all.add(each.getActivationFunction());
    for (int i = 0; i < all.size(); i++)
      net("activation " + i + " " + all.get(i).getClass().getSimpleName(), InputType.feedForward(16), random(2, 16).muli(3),
          new ActivationLayer(all.get(i)), out());
  }

  static void pictures(CNN2DFormat format, String name, Layer... layers) throws Exception {
    Layer[] all = java.util.Arrays.copyOf(layers, layers.length + 1);
    all[layers.length] = out();
    INDArray x = format == CNN2DFormat.NCHW ? random(2, 3, 8, 10) : random(2, 8, 10, 3);
    net(name + " " + format, InputType.convolutional(8, 10, 3, format), x, all);
  }

  static ConvolutionLayer.Builder conv(CNN2DFormat format) {
    return new ConvolutionLayer.Builder(3, 2).nOut(4).dataFormat(format);
  }

  static void pictures(CNN2DFormat f) throws Exception {
    for (ConvolutionMode mode : new ConvolutionMode[] {ConvolutionMode.Truncate, ConvolutionMode.Same}) {
      int pad = mode == ConvolutionMode.Same ? 0 : 1;
      pictures(f, "convolution " + mode, conv(f).stride(2, 1).padding(pad, 0).convolutionMode(mode).activation(Activation.RELU).build(), new BatchNormalization.Builder().dataFormat(f).build(),
          conv(f).dilation(1, 2).hasBias(false).convolutionMode(mode).build());
      pictures(f, "depthwise " + mode, new DepthwiseConvolution2D.Builder(3, 2).depthMultiplier(2).stride(2, 1).dataFormat(f).convolutionMode(mode).build());
      pictures(f, "separable " + mode, new SeparableConvolution2D.Builder(3, 2).depthMultiplier(2).nOut(4).stride(1, 2).dataFormat(f).convolutionMode(mode).build());
      pictures(f, "deconvolution " + mode, new Deconvolution2D.Builder(3, 4).nOut(2).stride(2, 2).padding(pad, 0).dataFormat(f).convolutionMode(mode).build());
      for (PoolingType type : new PoolingType[] {PoolingType.MAX, PoolingType.AVG, PoolingType.PNORM})
        pictures(f, "pool " + type + " " + mode, new SubsamplingLayer.Builder(type).kernelSize(3, 2).stride(2, 1).padding(pad, 0).pnorm(3).dataFormat(f).convolutionMode(mode).build());
    }
    pictures(f, "pool without padding", new SubsamplingLayer.Builder(PoolingType.AVG).kernelSize(3, 3).padding(1, 1).avgPoolIncludePadInDivisor(false).dataFormat(f).build());
    for (PoolingType type : PoolingType.values())
      pictures(f, "global " + type, conv(f).build(), new GlobalPoolingLayer.Builder(type).pnorm(3).collapseDimensions(type != PoolingType.SUM || f == CNN2DFormat.NHWC).build());
    pictures(f, "margins", new ZeroPaddingLayer.Builder(1, 2, 0, 3).dataFormat(f).build(), conv(f).build(), new Cropping2D.Builder(2, 0, 1, 2).dataFormat(f).build(),
        new Upsampling2D.Builder().size(new int[] {2, 3}).dataFormat(f).build());
    pictures(f, "space to depth", new SpaceToDepthLayer.Builder(2, f).build(), conv(f).build());
    pictures(f, "local response", conv(f).build(), new LocalResponseNormalization.Builder().n(4).alpha(0.3).dataFormat(f).build());
    pictures(f, "softmax of maps", conv(f).activation(Activation.SOFTMAX).build());
    pictures(f, "prelu", conv(f).build(), new PReLULayer.Builder().inputShape(f == CNN2DFormat.NCHW ? new long[] {4, 6, 9} : new long[] {6, 9, 4}).sharedAxes(2).build());
    INDArray x = f == CNN2DFormat.NCHW ? random(2, 3, 5, 6) : random(2, 5, 6, 3);
    net("map loss " + f, InputType.convolutional(5, 6, 3, f), x, conv(f).build(), new CnnLossLayer.Builder(MSE).format(f).activation(Activation.SOFTMAX).build());
    steps = 0;
    net("yolo " + f, InputType.convolutional(5, 6, 3, f), x, conv(f).nOut(14).build(),
        new Yolo2OutputLayer.Builder().boundingBoxPriors(Nd4j.createFromArray(new float[][] {{1, 2}, {3, 1.5f}})).build());
    steps = 2;
  }

  static void volumes(Convolution3D.DataFormat f) throws Exception {
    boolean isFirst = f == Convolution3D.DataFormat.NCDHW;
    InputType type = InputType.convolutional3D(f, 4, 5, 6, 2);
    INDArray x = isFirst ? random(2, 2, 4, 5, 6) : random(2, 4, 5, 6, 2);
    net("volume " + f, type, x, new Convolution3D.Builder().kernelSize(2, 3, 2).nOut(3).dataFormat(f).convolutionMode(ConvolutionMode.Same).build(),
        new Subsampling3DLayer.Builder(PoolingType.AVG).kernelSize(2, 2, 3).stride(2, 2, 2).convolutionMode(ConvolutionMode.Same).dataFormat(f).build(),
        new Upsampling3D.Builder(f, 2).build(), new Cnn3DLossLayer.Builder(f).lossFunction(MSE).build());
    net("volume deconvolution " + f, type, x, new Deconvolution3D.Builder().kernelSize(2, 3, 2).stride(1, 2, 1).nOut(3).dataFormat(f).convolutionMode(ConvolutionMode.Truncate).build(),
        new Cnn3DLossLayer.Builder(f).lossFunction(MSE).activation(Activation.SOFTMAX).build());
    if (isFirst)
      net("volume margins", type, x, new ZeroPadding3DLayer.Builder(1, 0, 2, 1, 0, 1).build(), new Cropping3D(0, 1, 1, 2, 3, 0), new Cnn3DLossLayer.Builder(f).lossFunction(MSE).build());
  }

  static void sequences(RNNFormat format, String name, Layer... layers) throws Exception {
    INDArray x = random(2, 4, 6);
    for (int feature = 0; feature < 4; feature++) for (int step : new int[] {1, 4, 5}) x.putScalar(new int[] {1, feature, step}, 0);
    net(name + " " + format, InputType.recurrent(4, 6, format), format == RNNFormat.NCW ? x : x.permute(0, 2, 1).dup('c'), layers);
  }

  static LSTM.Builder lstm(RNNFormat format) {
    return new LSTM.Builder().nOut(5).dataFormat(format);
  }

  static void sequences(RNNFormat f) throws Exception {
    sequences(f, "lstm", lstm(f).build(), new GravesLSTM.Builder().nOut(4).dataFormat(f).build(), rnnOut(f));
    sequences(f, "lstm activations", lstm(f).activation(Activation.SOFTSIGN).gateActivationFunction(Activation.HARDSIGMOID).build(), lstm(f).activation(Activation.IDENTITY).build(), rnnOut(f));
    sequences(f, "graves both ways", new GravesBidirectionalLSTM.Builder().nOut(4).dataFormat(f).build(), rnnOut(f));
    sequences(f, "simple rnn", new SimpleRnn.Builder().nOut(5).dataFormat(f).activation(Activation.LEAKYRELU).build(), rnnOut(f));
    sequences(f, "fixed simple rnn", new SimpleRnn.Builder().nOut(5).dataFormat(f).activation(Activation.SWISH).build(), rnnOut(f));
    for (Bidirectional.Mode mode : Bidirectional.Mode.values())
      sequences(f, "bidirectional " + mode, new Bidirectional(mode, lstm(f).build()), rnnOut(f));
    sequences(f, "last step", new LastTimeStep(lstm(f).build()), out());
    sequences(f, "last of both ways", new LastTimeStep(new Bidirectional(lstm(f).build())), out());
    sequences(f, "dense in time", dense(5).build(), lstm(f).build(), new TimeDistributed(dense(3).build(), f), new MaskLayer(), rnnOut(f));
    sequences(f, "masked", new MaskZeroLayer(lstm(f).build(), 0), rnnOut(f));
    steps = f == RNNFormat.NCW ? 2 : 0;
    for (ConvolutionMode mode : new ConvolutionMode[] {ConvolutionMode.Truncate, ConvolutionMode.Same, ConvolutionMode.Causal})
      sequences(f, "convolution 1D " + mode, new Convolution1DLayer.Builder(3, 2).nOut(5).rnnDataFormat(f).convolutionMode(mode).build(), rnnOut(f));
    steps = 2;
  }

  public static void main(String[] args) throws Exception {
    start(args);
    rows();
    activations();
    for (CNN2DFormat format : CNN2DFormat.values()) pictures(format);
    for (var format : Convolution3D.DataFormat.values()) volumes(format);
    for (RNNFormat format : RNNFormat.values()) sequences(format);
    RNNFormat f = RNNFormat.NCW;
    sequences(f, "margins 1D", new ZeroPadding1DLayer(1, 2), lstm(f).build(), new Cropping1D(2, 1), new Upsampling1D.Builder(2).build(), new GlobalPoolingLayer(PoolingType.AVG), out());
    sequences(f, "masked last step", new MaskZeroLayer(new LastTimeStep(lstm(f).build()), 0), out());
    sequences(f, "fixed masked simple rnn", new MaskZeroLayer(new SimpleRnn.Builder().nOut(5).build(), 0), rnnOut(f));
    sequences(f, "pool 1D", lstm(f).build(), new Subsampling1DLayer.Builder(SubsamplingLayer.PoolingType.MAX, 2, 2).build(), rnnOut(f));
    sequences(f, "attention", new SelfAttentionLayer.Builder().nOut(6).nHeads(2).projectInput(true).build(), new SelfAttentionLayer.Builder().nIn(6).nOut(6).nHeads(1).projectInput(false).build(), rnnOut(f));
    for (boolean counts : new boolean[] {false, true})
      net("halving " + counts, InputType.convolutional(7, 10, 2), random(2, 2, 7, 10), new ConvolutionLayer.Builder(4, 4).stride(2, 2).nOut(3).convolutionMode(ConvolutionMode.Same).build(),
          new SubsamplingLayer.Builder(PoolingType.AVG).kernelSize(2, 2).stride(2, 2).avgPoolIncludePadInDivisor(counts).convolutionMode(ConvolutionMode.Same).build(), out());
    net("flat pictures", InputType.convolutionalFlat(6, 5, 2), random(3, 60), conv(CNN2DFormat.NCHW).build(), new SubsamplingLayer.Builder().kernelSize(2, 2).build(), out());
    Graphs.all();
    Arrays4j.all();
  }
}
