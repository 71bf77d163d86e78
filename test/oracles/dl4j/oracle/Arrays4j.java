import java.io.File;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.serde.binary.BinarySerde;

/** The numbers 0 to 5 as BinarySerde writes them, in each type and order. */
public class Arrays4j extends Recorder {
  static void dump(String name, INDArray array) throws Exception {
    ByteBuffer buffer = BinarySerde.toByteBuffer(array);
    byte[] bytes = new byte[buffer.remaining()];
    buffer.get(bytes);
    Files.write(new File(folder, name + ".nd4j").toPath(), bytes);
  }

  static void all() throws Exception {
    for (String type : "DOUBLE FLOAT HALF BFLOAT16 LONG INT SHORT BYTE UINT64 UINT32 UINT16 UBYTE BOOL".split(" "))
      for (char order : "cf".toCharArray())
        dump(type + " " + order, Nd4j.createFromArray(new float[][] {{0, 1, 2}, {3, 4, 5}}).castTo(DataType.valueOf(type)).dup(order));
    dump("scalar", Nd4j.scalar(7f));
  }
}
