import java.io.File;
import java.util.*;
import java.util.function.*;
import org.nd4j.autodiff.samediff.*;
import org.nd4j.enums.*;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.*;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;

/** SameDiff graphs with one placeholder, `x`. */
public class SameDiffs extends Recorder {
  static SameDiff sd;

  static SDVariable weight(int... shape) {
    return sd.var(random(shape).muli(0.5));
  }

  static SDVariable ints(int... numbers) {
    return sd.constant(Nd4j.createFromArray(numbers));
  }

  static SDVariable start(INDArray input) {
    sd = SameDiff.create();
    long[] shape = input.shape().clone();
    shape[0] = -1;
    return sd.placeHolder("x", DataType.FLOAT, shape);
  }

  static void finish(String name, INDArray input) throws Exception {
    File file = new File(folder, name + ".fb");
    sd.save(file, true);
    write(name, new INDArray[] {input}, SameDiff.load(file, false).outputSingle(Map.of("x", input.dup()), "y").castTo(DataType.FLOAT));
  }

  static void op(String name, INDArray input, UnaryOperator<SDVariable> work) throws Exception {
    record(name, () -> {
      work.apply(start(input)).rename("y");
      finish(name, input);
    });
  }

  static void op(String name, UnaryOperator<SDVariable> work) throws Exception {
    op(name, random(2, 3, 4).muli(2), work);
  }

  /** Calls methods by name, with the tensor and then these arguments. */
  static void each(String names, Supplier<Object> owner, UnaryOperator<SDVariable> before, Function<SDVariable, Object[]> arguments, String suffix, Class<?>... types) throws Exception {
    for (String name : names.split(" "))
      op(name + suffix, x -> {
        try {
          Object result = owner.get().getClass().getMethod(name, types).invoke(owner.get(), arguments.apply(before.apply(x)));
          return (SDVariable) result;
        } catch (ReflectiveOperationException fault) {
          throw new IllegalStateException(fault);
        }
      });
  }

  static void elementwise() throws Exception {
    Class<?> V = SDVariable.class;
    Function<SDVariable, Object[]> alone = x -> new Object[] {x};
    each("abs neg exp expm1 floor ceil round sign square cube reciprocal sin cos tan atan sinh cosh tanh erf erfc rationalTanh rectifiedTanh isNaN isInfinite isFinite", () -> sd.math, x -> x, alone, "", V);
    each("asin acos", () -> sd.math, x -> sd.math.tanh(x.div(4)), alone, "", V);
    each("log log1p sqrt rsqrt", () -> sd.math, x -> sd.math.abs(x), alone, "", V);
    each("sigmoid softplus softsign swish selu elu gelu preciseGelu hardSigmoid hardTanh logSigmoid softmax logSoftmax", () -> sd.nn, x -> x, alone, "", V);
    each("relu relu6 leakyRelu", () -> sd.nn, x -> x.mul(3), x -> new Object[] {x, 0.0}, "", V, double.class);
    each("relu relu6 leakyRelu", () -> sd.nn, x -> x.mul(3), x -> new Object[] {x, 0.3}, " at 0.3", V, double.class);
    each("add sub mul div rsub rdiv max min squaredDifference floorDiv floorMod", () -> sd.math, x -> x, x -> new Object[] {x, weight(3, 4)}, "", V, V);
    each("add sub mul div rsub rdiv pow", () -> sd.math, x -> x, x -> new Object[] {x, 3.0}, " by a number", V, double.class);
    each("gt gte lt lte eq neq", () -> sd, x -> sd.math.round(x), x -> new Object[] {x, sd.math.round(weight(3, 4))}, "", V, V);
    each("gt gte lt lte eq neq scalarMax scalarMin", () -> sd, x -> sd.math.round(x), x -> new Object[] {x, 1.0}, " by a number", V, double.class);
    each("and or xor", () -> sd.math, x -> x, x -> new Object[] {x.gt(0), x.lt(1)}, "", V, V);
    for (boolean keeps : new boolean[] {false, true})
      each("sum mean max min prod norm1 norm2 normmax squaredNorm argmax argmin", () -> sd, x -> x, x -> new Object[] {x, keeps, new int[] {1}}, " reduced " + keeps, V, boolean.class, int[].class);
    op("pow", x -> sd.math.pow(sd.math.abs(x), weight(4)));
    op("sample deviation", x -> sd.standardDeviation(x, true, true, 1));
    op("plain variance", x -> sd.variance(x, false, false, 2));
    op("mean of all", x -> x.mean());
    op("variance", x -> sd.variance(x, true, false, 1, 2));
    op("deviation", x -> sd.standardDeviation(x, false, true, 2));
    op("clip", x -> sd.math.clipByValue(x, -1, 0.5));
    op("cast", x -> x.castTo(DataType.INT32).castTo(DataType.FLOAT).add(x));
    op("double", x -> sd.nn.sigmoid(x.castTo(DataType.DOUBLE).mul(sd.constant(random(4).castTo(DataType.DOUBLE)))));
    op("where", x -> sd.where(x, x.mul(2), x.gt(0)));
    op("merge", x -> sd.math.mergeAdd(new SDVariable[] {x, sd.math.mergeMax(new SDVariable[] {x, x.neg()}), sd.math.mergeAvg(new SDVariable[] {x, x.mul(x)})}));
    op("softmax on an axis", x -> sd.nn.softmax(x, 1));
    op("cumsum", x -> sd.cumsum(x, true, true, 2));
    op("prelu", x -> sd.nn.prelu(x, weight(4), 1));
  }

  static void shapes() throws Exception {
    op("reshape", x -> x.reshape(-1, 2, 6));
    op("reshape by a shape", x -> sd.reshape(x.reshape(-1, 12), x.shape()));
    op("permute", x -> x.permute(0, 2, 1));
    op("transpose", x -> sd.transpose(x));
    op("expand and squeeze", x -> sd.squeeze(sd.expandDims(sd.expandDims(x, 1), -1), 1));
    op("concat", x -> sd.concat(2, x, x.mul(2)));
    op("stack", x -> sd.stack(1, x, x.mul(2)));
    op("unstack", x -> { var parts = sd.unstack(x, 1, 3); return parts[0].sub(parts[2]).mul(parts[1]); });
    op("split", x -> { var parts = sd.split(x, 2, 2); return parts[0].sub(parts[1]); });
    op("index", x -> x.get(SDIndex.all(), SDIndex.point(1), SDIndex.interval(1, 2, 4)));
    op("slice", x -> sd.slice(x, new int[] {0, 1, 1}, -1, 2, 2));
    op("gather", x -> sd.gather(x, new int[] {2, 0}, 1));
    op("embedding", x -> sd.gather(weight(20, 3), sd.math.abs(x).castTo(DataType.INT32), 0));
    op("one hot", x -> sd.oneHot(sd.argmax(x, 2), 4, -1, 2, -1, DataType.FLOAT));
    op("tile", x -> sd.tile(x, 1, 2, 1));
    op("reverse", x -> sd.reverse(x, 1, 2));
    op("pad", x -> sd.nn.pad(x, sd.constant(Nd4j.createFromArray(new int[][] {{0, 0}, {1, 0}, {2, 1}})), PadMode.CONSTANT, 1.5));
    op("like", x -> sd.identity(x).add(sd.onesLike(x)).sub(sd.zerosLike(x)));
    op("size", x -> x.mul(sd.sizeAt(x, 0).castTo(DataType.FLOAT)));
  }

  static void layers() throws Exception {
    op("mmul", random(3, 4), x -> sd.mmul(x, sd.var(random(5, 4).dup('f')), false, true, true));
    op("linear", random(3, 4), x -> sd.nn.linear(x, weight(4, 5), weight(5)));
    op("relu layer", random(3, 4), x -> sd.nn.reluLayer(x, weight(4, 5), weight(5)));
    op("layer norm", random(3, 4), x -> sd.nn.layerNorm(x, weight(4), weight(4), true, 1));
    op("standardise", x -> sd.math.standardize(x, 2));
    for (String format : new String[] {"NCHW", "NHWC"}) {
      boolean isFirst = format.equals("NCHW");
      INDArray input = isFirst ? random(2, 3, 6, 7) : random(2, 6, 7, 3);
      op("bias " + format, input, x -> sd.nn.biasAdd(x, weight(3), isFirst));
      op("batch norm " + format, input, x -> sd.nn.batchNorm(x, weight(3), sd.math.abs(weight(3)), weight(3), weight(3), 0.01, isFirst ? 1 : 3));
      op("upsampling " + format, input, x -> sd.cnn.upsampling2d(x, 2, 3, isFirst));
      for (PaddingMode mode : new PaddingMode[] {PaddingMode.VALID, PaddingMode.SAME}) {
        String suffix = " " + format + " " + mode;
        var window = Conv2DConfig.builder().kH(3).kW(2).sH(2).pH(1).paddingMode(mode).dataFormat(format).build();
        var pool = Pooling2DConfig.builder().kH(3).kW(2).sH(2).sW(1).pH(1).paddingMode(mode).isNHWC(!isFirst).build();
        op("conv2d" + suffix, input, x -> sd.cnn.conv2d(x, weight(3, 2, 3, 4), weight(4), window));
        op("depthwise" + suffix, input, x -> sd.cnn.depthWiseConv2d(x, weight(3, 2, 3, 2), weight(6), window));
        op("max pool" + suffix, input, x -> sd.cnn.maxPooling2d(x, pool));
        op("average pool" + suffix, input, x -> sd.cnn.avgPooling2d(x, pool));
      }
    }
  }

  /** With its label and its loss still in it. */
  static void classifier() throws Exception {
    INDArray input = random(4, 1, 6, 6);
    SDVariable x = start(input);
    SDVariable maps = sd.nn.relu(sd.cnn.conv2d(x, weight(3, 3, 1, 3), weight(3), Conv2DConfig.builder().kH(3).kW(3).build()), 0);
    SDVariable pooled = sd.cnn.maxPooling2d(maps, Pooling2DConfig.builder().kH(2).kW(2).sH(2).sW(2).build());
    SDVariable logits = pooled.reshape(-1, 12).mmul(weight(12, 3)).add(weight(3));
    sd.nn.softmax("y", logits, 1);
    sd.loss.softmaxCrossEntropy("loss", sd.placeHolder("label", DataType.FLOAT, -1, 3), logits, null);
    sd.setTrainingConfig(TrainingConfig.builder().updater(new Adam(0.05)).dataSetFeatureMapping("x").dataSetLabelMapping("label").build());
    for (int step = 0; step < 3; step++) sd.fit(new DataSet(input, Nd4j.eye(4).getColumns(0, 1, 2)));
    finish("classifier", input);
  }

  public static void main(String[] args) throws Exception {
    start(args);
    elementwise();
    shapes();
    layers();
    record("classifier", SameDiffs::classifier);
  }
}
