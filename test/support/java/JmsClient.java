import jakarta.jms.*;
import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Enumeration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.apache.activemq.artemis.jms.client.ActiveMQMessage;
import org.apache.activemq.artemis.json.*;
import org.apache.activemq.artemis.utils.JsonLoader;
import org.apache.qpid.jms.JmsConnectionFactory;
import org.apache.qpid.jms.message.JmsMessageSupport;

/** Reads one JSON request a line, and answers each with one line of JSON. javaClient.js describes both. */
public class JmsClient {
  /** Classic hands a consumer no more than one page of 200 until it settles some. */
  static final int BATCH = 100;

  public static void main(String[] args) throws IOException {
    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = input.readLine()) != null; ) {
      var answer = new StringBuilder();
      try {
        writeJson(Map.of("result", serve(JsonLoader.readObject(new StringReader(line)))), answer);
      } catch (Exception failure) {
        var trace = new StringWriter();
        failure.printStackTrace(new PrintWriter(trace));
        writeJson(Map.of("error", failure.toString(), "trace", trace.toString()), answer);
      }
      System.out.println(answer);
    }
    System.exit(0);
  }

  static List<?> serve(JsonObject request) throws Exception {
    var connection = factory(request).createConnection(request.getString("user"), request.getString("password"));
    try {
      connection.start();
      return switch (request.getString("action")) {
        case "send" -> send(connection, request);
        case "consume" -> consume(connection, request);
        case "browse" -> browse(connection, request);
        case "reject" -> request.containsKey("throwing") ? failInListener(connection, request) : reject(connection, request);
        default -> throw new IllegalArgumentException("No such action: " + request.getString("action"));
      };
    } finally {
      try {
        connection.close();
      } catch (JMSException lost) {
        // Artemis can drop an OpenWire socket before it has answered the goodbye.
        if (!(lost.getCause() instanceof org.apache.activemq.transport.TransportDisposedIOException)) throw lost;
      }
    }
  }

  static ConnectionFactory factory(JsonObject request) {
    String host = "127.0.0.1:" + request.getInt("port");
    boolean compress = request.getBoolean("compress", false);
    if (request.getString("protocol").equals("qpid")) return new JmsConnectionFactory("amqp://" + host);
    if (request.getString("protocol").equals("openwire")) {
      var factory = new org.apache.activemq.ActiveMQConnectionFactory("tcp://" + host);
      factory.setWatchTopicAdvisories(false);
      factory.setUseCompression(compress);
      factory.setTrustedPackages(List.of("java.lang", "java.util"));
      if (request.getString("action").equals("reject")) factory.getRedeliveryPolicy().setMaximumRedeliveries(0);
      return factory;
    }
    var factory = new ActiveMQConnectionFactory("tcp://" + host);
    factory.setCompressLargeMessage(compress);
    factory.setMinLargeMessageSize(request.getInt("largeAt", 102400));
    return factory;
  }

  static List<String> send(Connection connection, JsonObject request) throws Exception {
    var session = connection.createSession(true, Session.SESSION_TRANSACTED);
    String address = request.getString("address");
    var producer = session.createProducer(
        request.getBoolean("multicast", false) ? session.createTopic(address) : session.createQueue(address));
    var ids = new ArrayList<String>();
    for (JsonValue each : request.getJsonArray("messages")) {
      var spec = (JsonObject) each;
      Message message = withBody(session, spec);
      for (var entry : spec.getJsonObject("properties").entrySet()) {
        message.setObjectProperty(entry.getKey(), value(entry.getValue()));
      }
      if (spec.containsKey("correlationId")) message.setJMSCorrelationID(spec.getString("correlationId"));
      if (spec.containsKey("type")) message.setJMSType(spec.getString("type"));
      if (spec.containsKey("replyTo")) message.setJMSReplyTo(destination(session, spec.getJsonObject("replyTo")));
      if (spec.containsKey("group")) message.setStringProperty("JMSXGroupID", spec.getString("group"));
      if (spec.containsKey("groupSequence")) message.setIntProperty("JMSXGroupSeq", spec.getInt("groupSequence"));
      if (!request.getString("protocol").equals("openwire")) producer.setDeliveryDelay(spec.getInt("delay", 0));
      producer.setDisableMessageID(spec.getBoolean("noId", false));
      int mode = spec.getBoolean("durable", true) ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT;
      producer.send(message, mode, spec.getInt("priority", 4), spec.getInt("timeToLive", 0));
      ids.add(message.getJMSMessageID());
      if (ids.size() % BATCH == 0) session.commit();
    }
    session.commit();
    return ids;
  }

  static Destination destination(Session session, JsonObject named) throws JMSException {
    if (named.containsKey("topic")) return session.createTopic(named.getString("topic"));
    return session.createQueue(named.getString("queue"));
  }

  static MessageConsumer consumer(Session session, JsonObject request) throws JMSException {
    return session.createConsumer(session.createQueue(request.getString("queue")), request.getString("selector", null));
  }

  static JMSException tooFew(JsonObject request, int came) {
    return new JMSException(
        "Only " + came + " of " + request.getInt("count") + " messages came from " + request.getString("queue") + ".");
  }

  static Message next(MessageConsumer consumer, JsonObject request, int came) throws JMSException {
    Message message = consumer.receive(request.getInt("timeoutMs"));
    if (message == null) throw tooFew(request, came);
    return message;
  }

  static List<?> consume(Connection connection, JsonObject request) throws Exception {
    var session = connection.createSession(true, Session.SESSION_TRANSACTED);
    var consumer = consumer(session, request);
    var messages = new ArrayList<Object>();
    while (messages.size() < request.getInt("count")) {
      messages.add(describe(next(consumer, request, messages.size())));
      if (messages.size() % BATCH == 0) session.commit();
    }
    session.commit();
    return messages;
  }

  static List<?> browse(Connection connection, JsonObject request) throws Exception {
    var session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
    var queue = session.createQueue(request.getString("queue"));
    Enumeration<?> waiting = session.createBrowser(queue, request.getString("selector", null)).getEnumeration();
    var messages = new ArrayList<Object>();
    long last = System.currentTimeMillis();
    // Core's hasMoreElements() can say false in the middle of a queue, so the count decides.
    while (messages.size() < request.getInt("count")) {
      if (waiting.hasMoreElements()) {
        messages.add(describe((Message) waiting.nextElement()));
        last = System.currentTimeMillis();
      } else if (System.currentTimeMillis() - last > request.getInt("timeoutMs")) throw tooFew(request, messages.size());
    }
    return messages;
  }

  /** Qpid JMS can reject a message outright. The other two roll back, as a failing listener does. */
  static List<?> reject(Connection connection, JsonObject request) throws Exception {
    boolean qpid = request.getString("protocol").equals("qpid");
    var session = connection.createSession(!qpid, qpid ? Session.CLIENT_ACKNOWLEDGE : Session.SESSION_TRANSACTED);
    var consumer = consumer(session, request);
    var ids = new ArrayList<String>();
    for (int count = request.getInt("count"); ids.size() < count; ) {
      Message message = next(consumer, request, ids.size());
      ids.add(message.getJMSMessageID());
      if (qpid) {
        message.setIntProperty(JmsMessageSupport.JMS_AMQP_ACK_TYPE, JmsMessageSupport.REJECTED);
        message.acknowledge();
      } else if (ids.size() % BATCH == 0 || ids.size() == count) session.rollback();
    }
    return ids;
  }

  /** Classic's client tells its broker what a listener threw. */
  static List<?> failInListener(Connection connection, JsonObject request) throws Exception {
    var consumer = consumer(connection.createSession(false, Session.AUTO_ACKNOWLEDGE), request);
    var came = new java.util.concurrent.LinkedBlockingQueue<Message>();
    var thrown = new java.util.concurrent.atomic.AtomicInteger();
    consumer.setMessageListener(message -> {
      came.add(message);
      throw new IllegalArgumentException(request.getString("throwing") + " " + thrown.incrementAndGet());
    });
    var ids = new ArrayList<String>();
    while (ids.size() < request.getInt("count")) {
      Message message = came.poll(request.getInt("timeoutMs"), java.util.concurrent.TimeUnit.MILLISECONDS);
      if (message == null) throw tooFew(request, ids.size());
      ids.add(message.getJMSMessageID());
    }
    // This waits for the listener's last verdict to be sent.
    connection.stop();
    return ids;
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

  static List<Object> typed(Object value) {
    if (value == null) return List.of("null", "");
    if (value instanceof byte[] bytes) return List.of("bytes", Base64.getEncoder().encodeToString(bytes));
    if (value instanceof ArrayList<?> items) return List.of("list", items.stream().map(JmsClient::typed).toList());
    if (value instanceof Integer) return List.of("int", value.toString());
    if (value instanceof Character) return List.of("char", value.toString());
    String type = value.getClass().getName();
    return List.of(type.startsWith("java.lang.") ? type.substring(10).toLowerCase(Locale.ROOT) : type, value.toString());
  }

  static Map<String, Object> describe(Message message) throws JMSException {
    var properties = new LinkedHashMap<String, Object>();
    for (Enumeration<?> names = message.getPropertyNames(); names.hasMoreElements(); ) {
      String name = (String) names.nextElement();
      properties.put(name, typed(message.getObjectProperty(name)));
    }
    var seen = new LinkedHashMap<String, Object>();
    seen.put("class", classOf(message));
    try {
      seen.put("body", bodyOf(message));
    } catch (JMSException | RuntimeException failure) {
      seen.put("body", List.of("unreadable", failure.toString()));
    }
    seen.put("properties", properties);
    seen.put("type", message.getJMSType());
    seen.put("correlationId", message.getJMSCorrelationID());
    seen.put("replyTo", describe(message.getJMSReplyTo()));
    seen.put("group", message.getStringProperty("JMSXGroupID"));
    seen.put("groupSequence", message.getObjectProperty("JMSXGroupSeq"));
    seen.put("durable", message.getJMSDeliveryMode() == DeliveryMode.PERSISTENT);
    seen.put("priority", message.getJMSPriority());
    seen.put("messageId", message.getJMSMessageID());
    seen.put("timestamp", message.getJMSTimestamp());
    seen.put("expiration", message.getJMSExpiration());
    seen.put("redelivered", message.getJMSRedelivered());
    return seen;
  }

  static Map<String, String> describe(Destination destination) throws JMSException {
    if (destination == null) return null;
    if (destination instanceof Queue queue) {
      return Map.of(queue instanceof TemporaryQueue ? "temporaryQueue" : "queue", queue.getQueueName());
    }
    if (destination instanceof Topic topic) {
      return Map.of(topic instanceof TemporaryTopic ? "temporaryTopic" : "topic", topic.getTopicName());
    }
    return Map.of("unknown", destination.toString());
  }

  static String classOf(Message message) {
    if (message instanceof TextMessage) return "text";
    if (message instanceof BytesMessage) return "bytes";
    if (message instanceof MapMessage) return "map";
    if (message instanceof StreamMessage) return "stream";
    return message instanceof ObjectMessage ? "object" : "message";
  }

  static List<Object> bodyOf(Message message) throws JMSException {
    if (message instanceof TextMessage text) return typed(text.getText());
    if (message instanceof ObjectMessage object) return typed(object.getObject());
    if (message instanceof BytesMessage bytes) {
      // The length that a compressed message declares is no proof of what it holds, so read to the end.
      var all = new ByteArrayOutputStream();
      var part = new byte[65536];
      for (int length; (length = bytes.readBytes(part)) > 0; ) all.write(part, 0, length);
      if (bytes.getBodyLength() != all.size()) {
        throw new JMSException("getBodyLength() is " + bytes.getBodyLength() + " for " + all.size() + " bytes");
      }
      return typed(all.toByteArray());
    }
    if (message instanceof MapMessage map) {
      var entries = new LinkedHashMap<String, Object>();
      for (Enumeration<?> names = map.getMapNames(); names.hasMoreElements(); ) {
        String name = (String) names.nextElement();
        entries.put(name, typed(map.getObject(name)));
      }
      return List.of("map", entries);
    }
    if (message instanceof StreamMessage stream) {
      var items = new ArrayList<Object>();
      try {
        while (true) items.add(stream.readObject());
      } catch (MessageEOFException end) {
        return typed(items);
      }
    }
    return typed(null);
  }

  /** ASCII alone, so that neither the platform's charset nor a lone surrogate can change a string. */
  static void writeJson(Object value, StringBuilder out) {
    if (value instanceof String text) {
      out.append('"');
      for (char c : text.toCharArray()) {
        if (c >= ' ' && c <= '~' && c != '"' && c != '\\') out.append(c);
        else out.append('\\').append('u').append(Integer.toHexString(0x10000 | c), 1, 5);
      }
      out.append('"');
    } else if (value instanceof List<?> items) {
      out.append('[');
      for (int i = 0; i < items.size(); i++) writeJson(items.get(i), i == 0 ? out : out.append(','));
      out.append(']');
    } else if (value instanceof Map<?, ?> entries) {
      String separator = "";
      out.append('{');
      for (var entry : entries.entrySet()) {
        writeJson(entry.getKey(), out.append(separator));
        writeJson(entry.getValue(), out.append(':'));
        separator = ",";
      }
      out.append('}');
    } else out.append(value);
  }
}
