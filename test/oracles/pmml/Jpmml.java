import com.google.gson.*;
import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import org.jpmml.evaluator.*;
import org.jpmml.model.metro.MetroJAXBSerializer;
import org.jpmml.python.*;

/** JPMML as the tests and the benchmark need it. Requests come as JSON on stdin. */
public class Jpmml {
  static final Gson JSON = new GsonBuilder().serializeNulls().serializeSpecialFloatingPointValues().create();

  record Request(String path, List<Map<String, Object>> rows) {}

  public static void main(String[] args) throws Exception {
    List<Object> answers = new ArrayList<>();
    for (Request request : JSON.fromJson(new InputStreamReader(System.in, StandardCharsets.UTF_8), Request[].class)) {
      answers.add(switch (args[0]) {
        case "export" -> export(request.path);
        case "time" -> time(request);
        default -> score(request);
      });
    }
    System.out.write(JSON.toJson(answers).getBytes(StandardCharsets.UTF_8));
    System.out.flush();
  }

  /** sklearn2pmml's converter. Its command would start a JVM for each model, and reports failures to its makers. */
  // Gives the fault, if there is one.
  static String export(String pickle) throws Exception {
    org.jpmml.sklearn.SkLearnUtil.initOnce();
    try (Storage storage = StorageUtil.createStorage(new File(pickle));
        OutputStream out = new FileOutputStream(pickle.replace(".pkl", ".pmml"))) {
      Object model = new JoblibUnpickler().load(storage);
      new MetroJAXBSerializer().serializePretty(org.jpmml.sklearn.EncodableUtil.toEncodable(model).encodePMML(), out);
      return null;
    } catch (RuntimeException error) {
      return pickle + ": " + error + " " + error.getCause();
    }
  }

  static Evaluator load(String path) throws Exception {
    return new LoadingModelEvaluatorBuilder().load(new File(path)).setOutputFilter(OutputFilters.KEEP_FINAL_RESULTS).build();
  }

  static Object score(Request request) {
    Evaluator evaluator;
    try {
      evaluator = load(request.path);
    } catch (Exception error) {
      return Map.of("refusal", error.toString());
    }
    List<Object> results = new ArrayList<>();
    for (Map<String, Object> row : request.rows) {
      Map<String, Object> result = new LinkedHashMap<>();
      try {
        evaluator.evaluate(prepared(evaluator, row)).forEach((name, value) -> {
          if (value instanceof HasProbability shares)
            for (Object label : shares.getCategories()) result.putIfAbsent("probability(" + label + ")", plain(shares.getProbability(label)));
          result.put(name == null ? "_target" : name, plain(EvaluatorUtil.decode(value)));
        });
      } catch (RuntimeException error) {
        result.clear();
        result.put("_error", error.getClass().getSimpleName() + ": " + error.getMessage());
      }
      results.add(result);
    }
    return Map.of("results", results);
  }

  /** As Konduit does it, so that a field is checked even if nothing reads it. */
  static Map<String, Object> prepared(Evaluator evaluator, Map<String, Object> row) {
    for (InputField field : evaluator.getInputFields()) field.prepare(row.get(field.getName()));
    return row;
  }

  static Object plain(Object value) {
    if (!(value instanceof Number number)) return value;
    return Double.isFinite(number.doubleValue()) ? (Object) number.doubleValue() : number.toString();
  }

  /** A first load, and the best of enough passes over the rows for the JIT to settle. */
  static Object time(Request request) throws Exception {
    long start = System.nanoTime();
    Evaluator evaluator = load(request.path);
    double loadMs = (System.nanoTime() - start) / 1e6, best = Double.MAX_VALUE;
    for (long pass = 0, end = System.nanoTime() + 3_000_000_000L; pass < 8 || System.nanoTime() < end; pass++) {
      start = System.nanoTime();
      for (Map<String, Object> row : request.rows) evaluator.evaluate(row);
      best = Math.min(best, (System.nanoTime() - start) / 1e9);
    }
    return Map.of("loadMs", loadMs, "rowsPerSecond", request.rows.size() / best);
  }
}
