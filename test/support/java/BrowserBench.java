import jakarta.jms.*;
import java.io.*;
import java.util.Enumeration;
import java.util.Locale;

/** Sends text messages, and searches them with a QueueBrowser as desktop tools do. It reads one value a line. */
public class BrowserBench {
  public static void main(String[] args) throws Exception {
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
    boolean core = in.readLine().equals("core");
    String url = in.readLine();
    ConnectionFactory factory = core
        ? new org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory(url)
        : new org.apache.activemq.ActiveMQConnectionFactory(url);
    Connection connection = factory.createConnection(in.readLine(), in.readLine());
    connection.start();
    Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
    Session sending = connection.createSession(true, Session.SESSION_TRANSACTED);
    int mode = core ? DeliveryMode.NON_PERSISTENT : DeliveryMode.PERSISTENT;
    System.out.println("ready");
    for (String command; (command = in.readLine()) != null; ) {
      Queue queue = session.createQueue(in.readLine());
      int count = Integer.parseInt(in.readLine());
      System.out.println(command.equals("send") ? send(sending, queue, mode, count, in) : browse(session, queue, count, in.readLine()));
    }
    System.exit(0);
  }

  static String send(Session session, Queue queue, int mode, int count, BufferedReader bodies) throws Exception {
    try (MessageProducer producer = session.createProducer(queue)) {
      producer.setDeliveryMode(mode);
      for (int n = 0; n < count; n++) {
        TextMessage message = session.createTextMessage(bodies.readLine());
        message.setStringProperty("tenant", "tenant-" + n % 20);
        message.setIntProperty("attempt", n % 3);
        producer.send(message);
        if (n % 500 == 499) session.commit();
      }
      session.commit();
    }
    return "sent";
  }

  static String browse(Session session, Queue queue, int count, String needle) throws Exception {
    int seen = 0;
    int hits = 0;
    long deadline = System.currentTimeMillis() + 120_000;
    try (QueueBrowser browser = session.createBrowser(queue)) {
      Enumeration<?> messages = browser.getEnumeration();
      // hasMoreElements() can say false in the middle of a deep queue, so the count decides.
      while (seen < count && System.currentTimeMillis() < deadline) {
        if (!messages.hasMoreElements()) continue;
        seen++;
        if (((TextMessage) messages.nextElement()).getText().toLowerCase(Locale.ROOT).contains(needle)) hits++;
      }
    }
    return seen + " " + hits;
  }
}
