import ai.konduit.serving.pipeline.api.data.*;
import ai.konduit.serving.pipeline.api.pipeline.*;
import ai.konduit.serving.pipeline.impl.data.ndarray.SerializedNDArray;
import ai.konduit.serving.pipeline.util.ObjectMappers;
import java.nio.ByteOrder;
import java.util.Random;

/** Runs each case's pipeline in Konduit, and prints the responses with the draws that colour a segmentation. */
public class Record {
  public static void main(String[] args) throws Exception {
    var json = ObjectMappers.json();
    var responses = json.createObjectNode();
    for (var each : json.readTree(System.in)) {
      PipelineExecutor executor = Pipeline.fromJson(each.get("pipeline").toString()).executor();
      Data request = Data.fromJson(each.get("requests").get(0).toString());
      // This release writes tensors as little-endian, and reads them as big-endian.
      for (String key : request.keys())
        if (request.type(key) == ValueType.NDARRAY)
          request.getNDArray(key).getAs(SerializedNDArray.class).getBuffer().order(ByteOrder.LITTLE_ENDIAN);
      Data response = executor.exec(request);
      responses.set(each.get("name").asText(), json.readTree(response.toJson()));
    }
    var random = new Random(12345);
    var palette = responses.putArray("palette");
    for (int i = 0; i < 30; i++) palette.add(random.nextInt(255));
    System.out.println(responses);
  }
}
