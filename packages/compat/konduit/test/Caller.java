import ai.konduit.serving.pipeline.api.data.*;
import ai.konduit.serving.pipeline.util.ObjectMappers;
import java.net.URI;
import java.net.http.*;
import java.nio.ByteBuffer;
import java.nio.file.*;
import java.util.*;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.serde.binary.BinarySerde;

/** Has ND4J and Konduit's own library make the bodies and read the answers. Any fault throws. */
public class Caller {
  static final HttpClient HTTP = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  static final String JSON = "application/json", BINARY = "application/octet-stream";

  static byte[] post(String url, byte[] body, String type, String accept) throws Exception {
    var request = HttpRequest.newBuilder(URI.create(url)).header("Content-Type", type).header("Accept", accept);
    var response = HTTP.send(request.POST(HttpRequest.BodyPublishers.ofByteArray(body)).build(), HttpResponse.BodyHandlers.ofByteArray());
    if (response.statusCode() != 200) throw new AssertionError(new String(response.body()));
    return response.body();
  }

  static void same(Object got, Object wanted) {
    if (!got.equals(wanted)) throw new AssertionError(got + " is not " + wanted);
  }

  static void firstGeneration(String url, Path folder) throws Exception {
    INDArray x = Nd4j.arange(6).reshape(2, 3).castTo(DataType.DOUBLE);
    for (INDArray array : List.of(x.dup('f'), x.castTo(DataType.INT), x)) {
      ByteBuffer written = BinarySerde.toByteBuffer(array);
      byte[] body = new byte[written.remaining()];
      written.get(body);
      Files.write(folder.resolve("x.nd4j"), body);
      byte[] answer = post(url + "/nd4j/nd4j", body, BINARY, BINARY);
      ByteBuffer direct = ByteBuffer.allocateDirect(answer.length).put(answer).rewind();
      same(BinarySerde.toArray(direct), x.add(1).mul(2).add(1).castTo(DataType.FLOAT));
    }
  }

  static Data everyType() {
    Data data = Data.empty();
    data.put("text", "2.0");
    data.put("whole", Long.MAX_VALUE);
    data.put("small", 2L);
    data.put("real", 2.0);
    data.put("flag", true);
    data.put("array", NDArray.create(new float[][] {{1, 2.5f}, {3, 4}}));
    data.put("corners", BoundingBox.createXY(0, 1, 0.25, 0.5, "cat", 0.75));
    data.put("centre", BoundingBox.create(0.5, 0.25, 0.125, 1, null, null));
    data.put("point", Point.create(1.0, 2.0, "nose", 0.5));
    data.put("inner", Data.singleton("a", 1.0));
    data.putListString("texts", List.of("a", "b"));
    data.putListInt64("wholes", List.of(1L, 2L));
    data.putListDouble("reals", List.of(1.0, 2.0));
    data.putListBoolean("flags", List.of(true, false));
    // Its protobuf writer calls every array in a list FLOAT.
    data.putListNDArray("arrays", List.of(NDArray.create(new float[] {1, 2})));
    data.putListBoundingBox("boxes", List.of(BoundingBox.createXY(0, 1, 0, 1, "dog", 1.0)));
    data.setMetaData(Data.singleton("id", "7"));
    return data;
  }

  /** Data's own equals() tells lists of equal arrays apart. */
  static Object treeOf(Data data) throws Exception {
    return ObjectMappers.json().readTree(data.toJson());
  }

  static void secondGeneration(String url, Path folder) throws Exception {
    Data data = everyType();
    byte[] protobuf = everyType().asBytes();
    Files.write(folder.resolve("asked.pb"), protobuf);
    for (var body : Map.of(JSON, everyType().toJson().getBytes(), BINARY, protobuf).entrySet()) {
      Data fromJson = Data.fromJson(new String(post(url + "/predict", body.getValue(), body.getKey(), JSON)));
      Data fromBytes = Data.fromBytes(post(url + "/predict", body.getValue(), body.getKey(), BINARY));
      for (Data got : List.of(fromJson, fromBytes)) same(treeOf(got), treeOf(data));
    }
    Data picture = Data.singleton("picture", Image.create(folder.resolve("picture.png").toFile()));
    Image back = Data.fromBytes(post(url + "/predict", picture.toJson().getBytes(), JSON, BINARY)).getImage("picture");
    same(List.of(back.width(), back.height()), List.of(3, 2));
  }

  public static void main(String[] args) throws Exception {
    firstGeneration(args[0], Path.of(args[2]));
    secondGeneration(args[1], Path.of(args[2]));
  }
}
