import jakarta.jms.*;
import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.apache.activemq.artemis.jms.client.ActiveMQMessage;
import org.apache.activemq.artemis.json.*;
import org.apache.activemq.artemis.utils.JsonLoader;

/** Reads one JSON request a line, and answers each with one line. javaClient.js describes the requests. */
public class Sender {
  public static void main(String[] args) throws IOException {
    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = input.readLine()) != null; ) {
      try {
        System.out.println(send(JsonLoader.readObject(new StringReader(line))));
      } catch (Exception failure) {
        System.out.println(failure.toString().replaceAll("\\R", " "));
      }
    }
    System.exit(0);
  }

  static ConnectionFactory factory(JsonObject request) {
    String url = "tcp://127.0.0.1:" + request.getInt("port");
    boolean compress = request.getBoolean("compress", false);
    if (request.getString("protocol").equals("openwire")) {
      var factory = new org.apache.activemq.ActiveMQConnectionFactory(url);
      factory.setWatchTopicAdvisories(false);
      factory.setUseCompression(compress);
      return factory;
    }
    var factory = new ActiveMQConnectionFactory(url);
    factory.setCompressLargeMessage(compress);
    factory.setMinLargeMessageSize(request.getInt("largeAt", 102400));
    return factory;
  }

  static String send(JsonObject request) throws Exception {
    try (var connection = factory(request).createConnection(request.getString("user"), request.getString("password"))) {
      var session = connection.createSession(true, Session.SESSION_TRANSACTED);
      String address = request.getString("address");
      var producer = session.createProducer(
          request.getBoolean("multicast", false) ? session.createTopic(address) : session.createQueue(address));
      var answer = new StringBuilder("ok");
      for (JsonValue each : request.getJsonArray("messages")) {
        var spec = (JsonObject) each;
        Message message = withBody(session, spec);
        for (var entry : spec.getJsonObject("properties").entrySet()) {
          message.setObjectProperty(entry.getKey(), value(entry.getValue()));
        }
        if (spec.containsKey("correlationId")) message.setJMSCorrelationID(spec.getString("correlationId"));
        if (spec.containsKey("type")) message.setJMSType(spec.getString("type"));
        if (spec.containsKey("replyTo")) message.setJMSReplyTo(session.createQueue(spec.getString("replyTo")));
        if (producer.getClass().getName().contains("artemis")) producer.setDeliveryDelay(spec.getInt("delay", 0));
        producer.setDisableMessageID(spec.getBoolean("noId", false));
        int mode = spec.getBoolean("durable", true) ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT;
        producer.send(message, mode, spec.getInt("priority", 4), spec.getInt("timeToLive", 0));
        answer.append('\t').append(message.getJMSMessageID());
      }
      session.commit();
      return answer.toString();
    }
  }

  static Message withBody(Session session, JsonObject spec) throws Exception {
    if (spec.containsKey("coreType")) {
      var core = ((org.apache.activemq.artemis.jms.client.ActiveMQSession) session).getCoreSession();
      var message = new ActiveMQMessage((byte) spec.getInt("coreType"), core) {};
      ClientMessage inner = message.getCoreMessage();
      inner.getBodyBuffer().writeBytes(Base64.getDecoder().decode(spec.getString("bytes", "")));
      return message;
    }
    if (spec.containsKey("text")) return session.createTextMessage(spec.getString("text", null));
    if (spec.containsKey("bytes")) {
      var message = session.createBytesMessage();
      message.writeBytes(Base64.getDecoder().decode(spec.getString("bytes")));
      return message;
    }
    if (spec.containsKey("map")) {
      var message = session.createMapMessage();
      for (var entry : spec.getJsonObject("map").entrySet()) message.setObject(entry.getKey(), value(entry.getValue()));
      return message;
    }
    if (spec.containsKey("stream")) {
      var message = session.createStreamMessage();
      for (JsonValue item : spec.getJsonArray("stream")) message.writeObject(value(item));
      return message;
    }
    if (spec.containsKey("object")) {
      var items = new ArrayList<Object>();
      for (JsonValue item : spec.getJsonArray("object")) items.add(value(item));
      return session.createObjectMessage(spec.getBoolean("objectIsList") ? items : (Serializable) items.get(0));
    }
    return session.createMessage();
  }

  static Object value(JsonValue typed) {
    String type = ((JsonArray) typed).getString(0);
    String text = ((JsonArray) typed).getString(1);
    return switch (type) {
      case "null" -> null;
      case "string" -> text;
      case "boolean" -> Boolean.valueOf(text);
      case "byte" -> Byte.valueOf(text);
      case "short" -> Short.valueOf(text);
      case "int" -> Integer.valueOf(text);
      case "long" -> Long.valueOf(text);
      case "float" -> Float.valueOf(text);
      case "double" -> Double.valueOf(text);
      case "char" -> Character.valueOf(text.charAt(0));
      case "bytes" -> Base64.getDecoder().decode(text);
      default -> throw new IllegalArgumentException("No such type: " + type);
    };
  }
}
