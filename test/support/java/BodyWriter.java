import com.fasterxml.jackson.dataformat.cbor.databind.CBORMapper;
import com.google.protobuf.ByteString;
import com.google.protobuf.DescriptorProtos.FileDescriptorSet;
import com.google.protobuf.Descriptors.*;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.Message;
import java.io.*;
import java.math.*;
import java.nio.ByteBuffer;
import java.nio.file.*;
import java.time.*;
import java.util.*;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.avro.Schema;
import org.apache.avro.file.*;
import org.apache.avro.generic.*;
import org.apache.avro.io.*;
import org.apache.avro.message.BinaryMessageEncoder;
import org.msgpack.core.MessagePack;

/**
 * Writes bodies with the real Java libraries, one a line, as `NAME BASE64`.
 *
 *   samples AVSC              one body of each kind
 *   random FOLDER COUNT       bodies of the types in FOLDER/types.desc and FOLDER/*.avsc. Each line ends with the number
 *                             of types under which those libraries read it whole and write the same bytes again.
 */
public class BodyWriter {
  static final Random random = new Random(18);
  static final PrintStream out = new PrintStream(new BufferedOutputStream(System.out));

  public static void main(String[] args) throws Exception {
    if (args[0].equals("samples")) samples(new Schema.Parser().parse(args[1]));
    else randomBodies(Path.of(args[1]), Integer.parseInt(args[2]));
    out.flush();
  }

  static void print(String name, byte[] body, Object... more) {
    out.println(name + " " + Base64.getEncoder().encodeToString(body) + (more.length > 0 ? " " + more[0] : ""));
  }

  enum Status { PAID }

  record Line(String sku, int quantity) implements Serializable {}

  static class Entity implements Serializable {
    long id = 9007199254740993L;
  }

  static class Order extends Entity {
    String note = "Grüße 🙂";
    Status status = Status.PAID;
    BigDecimal total = new BigDecimal("-12345678901234567890.10");
    float weight = 0.1f;
    Integer boxed = 7;
    byte[] token = {1, 2, 3};
    int[] sizes = {4, 5};
    List<Line> lines = new ArrayList<>(List.of(new Line("A-1", 2)));
    Order self = this;
    Class<?> kind = String.class;
    transient String hidden = "never written";
  }

  static Map<String, Object> jdkValues() {
    var at = Instant.parse("2026-03-01T09:30:00.123456789Z");
    var values = new LinkedHashMap<String, Object>();
    values.put("lists", new Object[] {
      List.of(1), Set.of(1), Arrays.asList(1), new LinkedList<>(List.of(1)), new Vector<>(List.of(1)), new ArrayDeque<>(List.of(1)),
      new HashSet<>(Set.of(1)), new LinkedHashSet<>(Set.of(1)), new TreeSet<>(Set.of(1)), Collections.singletonList(1),
      Collections.unmodifiableList(new ArrayList<>(List.of(1))), Collections.synchronizedSet(new HashSet<>(Set.of(1))),
      new java.util.concurrent.CopyOnWriteArrayList<>(List.of(1)), new java.util.concurrent.ConcurrentLinkedQueue<>(List.of(1))});
    var one = Map.of("a", 1);
    values.put("maps", new Object[] {
      one, new HashMap<>(one), new TreeMap<>(one), new Hashtable<>(one), new ConcurrentHashMap<>(one), Collections.singletonMap("a", 1),
      Collections.unmodifiableMap(new HashMap<>(one))});
    values.put("empty", new Object[] {Collections.emptyList(), Collections.emptyMap(), List.of()});
    values.put("enums", new Object[] {EnumSet.of(Status.PAID), new EnumMap<>(Map.of(Status.PAID, 1))});
    values.put("byLine", Map.of(new Line("A-1", 2), true));
    values.put("times", new Object[] {
      at, Date.from(at), java.sql.Timestamp.from(at), LocalDate.of(2026, 3, 1), LocalTime.of(9, 0), LocalDateTime.of(2026, 3, 1, 9, 30, 5),
      at.atOffset(ZoneOffset.of("-03:30")), at.atZone(ZoneId.of("Europe/Berlin")), Duration.ofMillis(-1500), Period.of(1, 2, 3), YearMonth.of(2026, 3)});
    values.put("others", new Object[] {
      new UUID(-1, 1), BigInteger.TWO.pow(70), Locale.GERMANY, Currency.getInstance("EUR"), new StringBuilder("text"), 'x', Double.NaN});
    return values;
  }

  static byte[] serialised(Object object) throws IOException {
    var bytes = new ByteArrayOutputStream();
    try (var stream = new ObjectOutputStream(bytes)) {
      stream.writeObject(object);
    }
    return bytes.toByteArray();
  }

  static void samples(Schema schema) throws Exception {
    print("object", serialised(new Order()));
    print("jdk", serialised(jdkValues()));

    var record = new GenericRecordBuilder(schema).set("id", "P-1").set("ledger", 9007199254740993L)
        .set("amount", ByteBuffer.wrap(BigInteger.valueOf(-1990).toByteArray())).build();
    print("avro", avro(schema, record));
    var single = new ByteArrayOutputStream();
    new BinaryMessageEncoder<GenericRecord>(GenericData.get(), schema).encode(record, single);
    print("single", single.toByteArray());
    for (var codec : List.of("null", "deflate", "bzip2")) {
      var file = new ByteArrayOutputStream();
      try (var writer = new DataFileWriter<GenericRecord>(new GenericDatumWriter<>(schema))) {
        writer.setCodec(CodecFactory.fromString(codec)).create(schema, file).append(record);
        writer.sync();
        writer.append(record);
      }
      print("container-" + codec, file.toByteArray());
    }

    var values = new LinkedHashMap<String, Object>();
    values.put("id", 9007199254740993L);
    values.put("total", new BigDecimal("12345678901234567890.10"));
    values.put("weight", 0.1f);
    values.put("text", "é".repeat(9000));
    print("cbor", new CBORMapper().writeValueAsBytes(values));
    try (var packer = MessagePack.newDefaultBufferPacker()) {
      packer.packMapHeader(3).packString("id").packLong(9007199254740993L).packString("weight").packFloat(0.1f);
      packer.packString("at").packTimestamp(Instant.parse("2026-03-01T09:30:00.123456789Z"));
      print("msgpack", packer.toByteArray());
    }
  }

  static void randomBodies(Path folder, int count) throws Exception {
    var messages = new ArrayList<Descriptor>();
    for (var file : FileDescriptorSet.parseFrom(Files.readAllBytes(folder.resolve("types.desc"))).getFileList()) {
      messages.addAll(FileDescriptor.buildFrom(file, new FileDescriptor[0]).getMessageTypes());
    }
    var records = new ArrayList<Schema>();
    try (var files = Files.list(folder)) {
      for (var file : files.filter(each -> each.toString().endsWith(".avsc")).sorted().toList()) records.add(new Schema.Parser().parse(file.toFile()));
    }
    var readers = records.stream().map(GenericDatumReader<Object>::new).toList();
    for (int made = 0; made < count; ) {
      int at = random.nextInt(messages.size() + records.size());
      var schema = at < messages.size() ? null : records.get(at - messages.size());
      byte[] body = schema == null ? message(messages.get(at)).toByteArray() : avro(schema, datum(schema, ""));
      if (body.length == 0) continue;
      long fits = messages.stream().filter(type -> fits(type, body)).count() + readers.stream().filter(reader -> fits(reader, body)).count();
      print(schema == null ? messages.get(at).getFullName() : schema.getFullName(), body, fits);
      made++;
    }
  }

  static boolean fits(Descriptor type, byte[] body) {
    try {
      var message = DynamicMessage.parseFrom(type, body);
      return isKnown(message) && Arrays.equals(message.toByteArray(), body);
    } catch (IOException refused) {
      return false;
    }
  }

  static boolean isKnown(Object value) {
    if (value instanceof List<?> list) return list.stream().allMatch(BodyWriter::isKnown);
    if (value instanceof EnumValueDescriptor symbol) return symbol.getType().findValueByNumber(symbol.getNumber()) != null;
    return !(value instanceof Message message)
        || message.getUnknownFields().asMap().isEmpty() && message.getAllFields().values().stream().allMatch(BodyWriter::isKnown);
  }

  static boolean fits(GenericDatumReader<Object> reader, byte[] body) {
    try {
      var decoder = DecoderFactory.get().binaryDecoder(body, null);
      var datum = reader.read(null, decoder);
      return decoder.isEnd() && Arrays.equals(avro(reader.getSchema(), datum), body);
    } catch (IOException | RuntimeException refused) {
      return false;
    }
  }

  static byte[] avro(Schema schema, Object datum) throws IOException {
    var bytes = new ByteArrayOutputStream();
    new GenericDatumWriter<>(schema).write(datum, EncoderFactory.get().directBinaryEncoder(bytes, null));
    return bytes.toByteArray();
  }

  static String text(String field) {
    return switch (random.nextInt(5)) {
      case 0 -> new UUID(random.nextLong(), random.nextLong()).toString();
      case 1 -> List.of("München", "京都", "EUR", "ok", "Two mugs and a kettle, gift wrapped").get(random.nextInt(5));
      default -> field.toUpperCase() + "-" + random.nextInt(100_000);
    };
  }

  static long number() {
    return random.nextBoolean() ? random.nextInt(1000) : random.nextBoolean() ? 1_767_225_600_000L + random.nextInt() : random.nextLong();
  }

  static byte[] noise() {
    var bytes = new byte[1 + random.nextInt(20)];
    random.nextBytes(bytes);
    return bytes;
  }

  /** One field in five is left out. */
  static Message message(Descriptor type) {
    var builder = DynamicMessage.newBuilder(type);
    for (var field : type.getFields()) {
      if (random.nextInt(5) == 0) continue;
      if (!field.isRepeated()) builder.setField(field, value(field));
      else for (int left = 1 + random.nextInt(3); left > 0; left--) builder.addRepeatedField(field, value(field));
    }
    return builder.build();
  }

  static Object value(FieldDescriptor field) {
    return switch (field.getJavaType()) {
      case STRING -> text(field.getName());
      case INT -> random.nextInt(500);
      case LONG -> number();
      case FLOAT -> random.nextInt(10_000) / 100f;
      case DOUBLE -> random.nextInt(100_000) / 100d;
      case BOOLEAN -> random.nextBoolean();
      case BYTE_STRING -> ByteString.copyFrom(noise());
      case ENUM -> field.getEnumType().getValues().get(random.nextInt(field.getEnumType().getValues().size()));
      case MESSAGE -> message(field.getMessageType());
    };
  }

  static Object datum(Schema schema, String field) {
    return switch (schema.getType()) {
      case RECORD -> {
        var record = new GenericData.Record(schema);
        for (var each : schema.getFields()) record.put(each.name(), datum(each.schema(), each.name()));
        yield record;
      }
      case UNION -> random.nextInt(3) == 0 ? null : datum(schema.getTypes().get(1), field);
      case ARRAY -> java.util.stream.Stream.generate(() -> datum(schema.getElementType(), field)).limit(random.nextInt(4)).toList();
      case MAP -> Map.of(text("key"), datum(schema.getValueType(), field));
      case ENUM -> new GenericData.EnumSymbol(schema, schema.getEnumSymbols().get(random.nextInt(schema.getEnumSymbols().size())));
      case STRING -> text(field);
      case INT -> random.nextInt(500);
      case LONG -> number();
      case FLOAT -> random.nextInt(10_000) / 100f;
      case DOUBLE -> random.nextInt(100_000) / 100d;
      case BOOLEAN -> random.nextBoolean();
      default -> ByteBuffer.wrap(noise());
    };
  }
}
