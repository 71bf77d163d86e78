import java.util.*;
import java.util.function.UnaryOperator;
import org.datavec.api.transform.*;
import org.datavec.api.transform.condition.*;
import org.datavec.api.transform.condition.column.*;
import org.datavec.api.transform.condition.string.*;
import org.datavec.api.transform.filter.*;
import org.datavec.api.transform.schema.*;
import org.datavec.api.transform.transform.doubletransform.*;
import org.datavec.api.transform.transform.integer.*;
import org.datavec.api.transform.transform.parse.*;
import org.datavec.api.transform.transform.string.*;
import org.datavec.api.writable.*;
import org.nd4j.shade.jackson.databind.ObjectMapper;

/** Prints a line of JSON for each process: as DataVec saves it, and what it makes of each row. For 0.9.1, the marked lines are left out. */
public class Processes {
  static final Schema SCHEMA = new Schema.Builder().addColumnString("s").addColumnCategorical("c", "red", "green", "blue")
      .addColumnInteger("i", -5, 100).addColumnLong("l").addColumnDouble("d", -10.0, 1e9).addColumnFloat("f").build();
  static final Object[][] ROWS = {
    {"Ab c\t", "red", 2, 7L, 0.25, 0.1f},
    {"", "blue", -7, -9007199254740993L, -3.0, -2.5f},
    {"a,b", "green", 2147483647, 0L, 1.5e10, 3e-5f},
    {"12.5", "pink", 0, 3L, Double.NaN, 16777216f},
    {"b", "red", "1", "4", "1e-4", "2"},
    {"b", "green", "", "x", "", "y"},
  };

  static void show(String name, UnaryOperator<TransformProcess.Builder> build) throws Exception {
    TransformProcess process = build.apply(new TransformProcess.Builder(SCHEMA)).build();
    List<Object> results = new ArrayList<>();
    for (Object[] row : ROWS) {
      List<Writable> cells = new ArrayList<>();
      for (Object cell : row) cells.add(cell instanceof Integer ? new IntWritable((int) cell)
          : cell instanceof Long ? new LongWritable((long) cell)
          : cell instanceof Double ? new DoubleWritable((double) cell)
          : cell instanceof Float ? new FloatWritable((float) cell) : new Text((String) cell));
      try {
        List<Writable> result = process.execute(cells);
        results.add(result == null ? "removed" : result.stream().map(Processes::describe).toArray());
      } catch (RuntimeException refusal) {
        results.add("refused");
      }
    }
    Schema last = process.getFinalSchema();
    System.out.println(new ObjectMapper().writeValueAsString(Map.of("name", name, "json", process.toJson(),
        "yaml", process.toYaml(), "names", last.getColumnNames(), "types", last.getColumnTypes(), "results", results)));
  }

  static String describe(Writable cell) {
    String kind = cell.getClass().getSimpleName().replace("Writable", "");
    return kind + ":" + (cell instanceof FloatWritable ? String.valueOf(cell.toDouble()) : cell.toString());
  }

  static <T> Set<T> setOf(T... items) { return new HashSet<>(Arrays.asList(items)); }

  public static void main(String[] arguments) throws Exception {
    show("columns", p -> p.removeColumns("l").renameColumns(List.of("s", "c"), List.of("c2", "s")).reorderColumns("f", "i")
        .duplicateColumns(List.of("d", "i"), List.of("x", "y")).removeAllColumnsExceptFor("y", "x", "s", "f"));
    show("constants", p -> p.addConstantDoubleColumn("a", 1e7).addConstantIntegerColumn("b", 3).addConstantLongColumn("e", -9007199254740993L)
        .addConstantColumn("g", ColumnType.String, new Text("é")).addConstantColumn("h", ColumnType.Boolean, new BooleanWritable(true)));
    show("one-hot", p -> p.categoricalToOneHot("c"));
    show("category to integer", p -> p.categoricalToInteger("c"));
    show("integer to category", p -> p.integerToCategorical("i", List.of("x", "y", "z")).categoricalToOneHot("i"));
    show("integer to one-hot", p -> p.integerToOneHot("i", 0, 2));
    show("string to category", p -> p.stringToCategorical("s", List.of("b", "")).categoricalToInteger("s"));
    for (MathOp op : MathOp.values()) {
      show("double " + op, p -> p.doubleMathOp("d", op, -0.7));
      show("integer " + op, p -> p.integerMathOp("i", op, 3));
      show("long " + op, p -> p.longMathOp("l", op, 2000));
      show("float " + op, p -> p.floatMathOp("f", op, 0.3f)); // since 1.0
      if (op.ordinal() > MathOp.Modulus.ordinal()) continue;
      show("doubles " + op, p -> p.doubleColumnsMathOp("n", op, "d", "i"));
      show("integers " + op, p -> p.integerColumnsMathOp("n", op, "i", "i"));
      show("longs " + op, p -> p.longColumnsMathOp("n", op, "l", "i"));
      show("floats " + op, p -> p.floatColumnsMathOp("n", op, "f", "i")); // since 1.0
    }
    for (MathFunction f : MathFunction.values()) show("" + f, p -> p.doubleMathFunction("d", f).floatMathFunction("f", f)); // since 1.0
    show("min-max", p -> p.transform(new MinMaxNormalizer("d", -3, 5, -1, 1)).transform(new MinMaxNormalizer("i", 0, 8)));
    show("standardise", p -> p.transform(new StandardizeNormalizer("d", 2, 3)).transform(new SubtractMeanNormalizer("i", 0.5)));
    show("log2", p -> p.transform(new Log2Normalizer("d", 4, -3, 0.5)));
    show("to text", p -> p.convertToString("d").convertToString("f").convertToString("l"));
    show("to numbers", p -> p.convertToDouble("i").convertToInteger("d")); // since 1.0
    show("text to a number", p -> p.convertToDouble("s")); // since 1.0
    show("parse", p -> p.removeColumns("c").transform(new ParseDoubleTransform()));
    show("empty integer", p -> p.transform(new ReplaceEmptyIntegerWithValueTransform("i", 9)));
    show("invalid integer", p -> p.transform(new ReplaceInvalidWithIntegerTransform("i", 9)));
    show("append", p -> p.appendStringColumnTransform("s", "two").appendStringColumnTransform("d", "!"));
    show("white space", p -> p.stringRemoveWhitespaceTransform("s").transform(new ReplaceEmptyStringTransform("s", "none")));
    show("map", p -> p.stringMapTransform("s", Map.of("b", "B")).transform(new MapAllStringsExceptListTransform("c", "other", List.of("red"))));
    show("case", p -> p.transform(new ChangeCaseStringTransform("s")).transform(new ChangeCaseStringTransform("c", ChangeCaseStringTransform.CaseType.UPPER))); // since 1.0
    show("concatenate", p -> p.transform(new ConcatenateStringColumns("n", "-", "s", "d", "f", "i"))); // since 1.0
    show("replace", p -> p.replaceStringTransform("s", new TreeMap<>(Map.of("(\\d+)\\.", "<$1$0\\$>", "(?i)a\\,?", "_")))); // since 1.0
    show("list", p -> p.transform(new StringListToCategoricalSetTransform("s", List.of("A", "B"), List.of("a", "b"), ",")));
    for (ConditionOp op : ConditionOp.values()) {
      boolean isSet = op == ConditionOp.InSet || op == ConditionOp.NotInSet;
      show("if double " + op, p -> p.filter(isSet ? new DoubleColumnCondition("d", op, setOf(0.25)) : new DoubleColumnCondition("d", op, 0.25)));
      show("if integer " + op, p -> p.filter(isSet ? new IntegerColumnCondition("i", op, setOf(2, 0)) : new IntegerColumnCondition("i", op, 1)));
      show("if long " + op, p -> p.filter(isSet ? new LongColumnCondition("l", op, setOf(7L)) : new LongColumnCondition("l", op, -9007199254740993L)));
      show("if float " + op, p -> p.filter(isSet ? new FloatColumnCondition("f", op, setOf(0.1f)) : new FloatColumnCondition("f", op, 0.1f))); // since 1.0
      if (isSet) show("if text " + op, p -> p.filter(new CategoricalColumnCondition("c", op, setOf("red", "pink"))));
    }
    Condition[] both = {new StringColumnCondition("s", ConditionOp.Equal, "b"), new CategoricalColumnCondition("c", ConditionOp.NotEqual, "red")};
    show("and", p -> p.filter(BooleanCondition.AND(both)));
    show("nor", p -> p.filter(BooleanCondition.NOT(BooleanCondition.OR(both))));
    show("xor", p -> p.filter(BooleanCondition.XOR(both[0], both[1])));
    show("other conditions", p -> p.filter(new NullWritableColumnCondition("s")).filter(new InvalidNumColumns(SCHEMA))); // since 1.0
    show("regex", p -> p.filter(new StringRegexColumnCondition("s", "b|\\d+")));
    show("not a number", p -> p.filter(new NaNColumnCondition("d")));
    show("infinite", p -> p.doubleMathOp("d", MathOp.Multiply, 1e300).filter(new InfiniteColumnCondition("d")));
    show("invalid", p -> p.filter(new FilterInvalidValues()));
    for (String column : SCHEMA.getColumnNames()) show("invalid " + column, p -> p.filter(new FilterInvalidValues(column)));
    show("replace if", p -> p.conditionalReplaceValueTransform("d", new DoubleWritable(0), new InvalidValueColumnCondition("d")));
    show("replace either", p -> p.conditionalReplaceValueTransformWithDefault("i", new IntWritable(1), new IntWritable(0), both[0])); // since 1.0
    show("copy if", p -> p.conditionalCopyValueTransform("s", "c", both[1]));
  }
}
