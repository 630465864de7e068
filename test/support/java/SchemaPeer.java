import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.TextFormat;
import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import org.apache.avro.Schema;
import org.apache.avro.file.*;
import org.apache.avro.generic.*;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.message.*;

/** An application that writes and parses Protobuf and Avro with the real libraries. schemaPeer.js describes its lines. */
public class SchemaPeer {
  public static void main(String[] args) throws IOException {
    var input = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = input.readLine()) != null; ) {
      String[] parts = line.split(" ", -1);
      try {
        String schema = text(Base64.getDecoder().decode(parts[2]));
        byte[] content = Base64.getDecoder().decode(parts[3]);
        boolean writes = parts[0].equals("write");
        byte[] answer =
            parts[1].equals("protobuf") ? protobuf(writes, schema, content) : avro(writes, parts[1], schema, content);
        System.out.println("ok " + Base64.getEncoder().encodeToString(answer));
      } catch (Exception failure) {
        System.out.println("failed " + Base64.getEncoder().encodeToString(bytes(failure)));
      }
    }
  }

  static String text(byte[] bytes) {
    return new String(bytes, StandardCharsets.UTF_8);
  }

  static byte[] bytes(Object value) {
    return value.toString().getBytes(StandardCharsets.UTF_8);
  }

  static byte[] protobuf(boolean writes, String schema, byte[] content) throws Exception {
    var file = FileDescriptor.buildFrom(TextFormat.parse(schema, FileDescriptorProto.class), new FileDescriptor[0]);
    var type = file.getMessageTypes().get(0);
    if (!writes) {
      var printer = TextFormat.printer().escapingNonAscii(false).emittingSingleLine(true);
      return bytes(printer.printToString(DynamicMessage.parseFrom(type, content)).trim());
    }
    var message = DynamicMessage.newBuilder(type);
    TextFormat.merge(text(content), message);
    return message.build().toByteArray();
  }

  static byte[] avro(boolean writes, String framing, String text, byte[] content) throws Exception {
    var schema = new Schema.Parser().parse(text);
    var reader = new GenericDatumReader<GenericRecord>(schema);
    if (writes) return writeAvro(framing, reader.read(null, DecoderFactory.get().jsonDecoder(schema, text(content))));
    if (framing.equals("single")) return bytes(new BinaryMessageDecoder<>(GenericData.get(), schema).decode(content));
    if (framing.equals("container")) {
      var records = new ArrayList<GenericRecord>();
      new DataFileStream<>(new ByteArrayInputStream(content), reader).forEach(records::add);
      if (records.size() != 1) throw new IOException("The container holds " + records.size() + " records.");
      return bytes(records.get(0));
    }
    var decoder = DecoderFactory.get().binaryDecoder(content, null);
    var record = reader.read(null, decoder);
    if (!decoder.isEnd()) throw new IOException("Bytes follow the record.");
    return bytes(record);
  }

  static byte[] writeAvro(String framing, GenericRecord record) throws IOException {
    var schema = record.getSchema();
    var out = new ByteArrayOutputStream();
    if (framing.equals("single")) new BinaryMessageEncoder<>(GenericData.get(), schema).encode(record, out);
    else if (framing.equals("avro")) new RawMessageEncoder<>(GenericData.get(), schema).encode(record, out);
    else {
      try (var file = new DataFileWriter<>(new GenericDatumWriter<GenericRecord>(schema))) {
        file.setCodec(CodecFactory.deflateCodec(6)).create(schema, out).append(record);
      }
    }
    return out.toByteArray();
  }
}
