import org.deeplearning4j.nn.conf.*;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.*;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/** What 1.0.0-beta7 computes in another way than M2.1, or M2.1 cannot run. */
public class BetaNetworks extends Recorder {
  static void net(String name, Layer layer) throws Exception {
    Layer output = new RnnOutputLayer.Builder(LossFunction.MSE).nOut(3).build();
    var conf = new NeuralNetConfiguration.Builder().seed(1).activation(Activation.TANH).list(layer, output).setInputType(InputType.recurrent(4, 6));
    INDArray x = random(2, 4, 6);
    record(name, () -> save(name, trained(new MultiLayerNetwork(conf.build()), x, 2), x));
  }

  public static void main(String[] args) throws Exception {
    start(args);
    // Its MKL-DNN fails on some AMD machines, with "x2APIC is not supported".
    Nd4j.getEnvironment().allowHelpers(false);
    for (int kernel : new int[] {1, 3})
      net("beta convolution 1D of " + kernel, new Convolution1DLayer.Builder(kernel).nOut(5).convolutionMode(ConvolutionMode.Causal).build());
    net("beta learned attention", new LearnedSelfAttentionLayer.Builder().nOut(4).nHeads(2).nQueries(3).projectInput(true).build());
  }
}
