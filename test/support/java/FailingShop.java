package com.acme.shop;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import jakarta.jms.*;
import java.io.*;
import java.math.BigDecimal;
import java.net.*;
import java.time.*;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.*;
import java.util.zip.GZIPInputStream;
import org.apache.camel.Exchange;
import org.apache.camel.RuntimeCamelException;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.component.jms.JmsComponent;
import org.apache.camel.impl.DefaultCamelContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.jms.annotation.EnableJms;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.config.DefaultJmsListenerContainerFactory;
import org.springframework.jms.connection.CachingConnectionFactory;
import org.springframework.jms.listener.DefaultMessageListenerContainer;
import org.springframework.jms.listener.adapter.ListenerExecutionFailedException;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.util.Assert;

/**
 * Spring and Camel consumers with twenty faults, for test/bench/faultyShop.js. It reads its protocol, address, login and
 * dead-letter queue a line each, and consumes until its input ends. A line marked "fault:" is where that fault is to be mended.
 * For each failure that it records with a trace, it prints the order, the exception's type and its first frame.
 */
public class FailingShop {
  static final ObjectMapper json = new ObjectMapper();
  static String deadLetters;

  public static void main(String[] args) throws Exception {
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
    String protocol = in.readLine(), url = in.readLine(), user = in.readLine(), password = in.readLine();
    deadLetters = in.readLine();
    ConnectionFactory broker = protocol.equals("core")
        ? new org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory(url + "?consumerWindowSize=0", user, password)
        : new org.apache.activemq.ActiveMQConnectionFactory(user, password, url + "?jms.redeliveryPolicy.maximumRedeliveries=0");

    var spring = new AnnotationConfigApplicationContext();
    spring.registerBean("republishing", DefaultJmsListenerContainerFactory.class, () -> new Recovering(broker, Recovering::copy));
    spring.registerBean("enveloping", DefaultJmsListenerContainerFactory.class, () -> new Recovering(broker, Recovering::envelope));
    spring.registerBean("jmsListenerContainerFactory", DefaultJmsListenerContainerFactory.class, () -> new Recovering(broker, null));
    spring.register(Listeners.class);
    spring.refresh();

    var camel = new DefaultCamelContext();
    var pooled = new CachingConnectionFactory(broker);
    pooled.setSessionCacheSize(20);
    JmsComponent jms = JmsComponent.jmsComponent(pooled);
    jms.getConfiguration().setCacheLevelName("CACHE_CONSUMER");
    camel.addComponent("jms", jms);
    camel.addRoutes(new Routes());
    camel.start();

    while (in.readLine() != null) continue;
    camel.stop();
    spring.close();
    System.out.flush();
    System.exit(0);
  }

  static JsonNode parse(String body) {
    try {
      return json.readTree(body);
    } catch (JsonProcessingException cause) {
      throw new UncheckedIOException(cause);
    }
  }

  static String traceOf(String orderId, Throwable failure) {
    Throwable thrown = failure;
    while (thrown instanceof ListenerExecutionFailedException || thrown instanceof RuntimeCamelException) thrown = thrown.getCause();
    System.out.println(orderId + "\t" + thrown.getClass().getName() + " " + thrown.getStackTrace()[0]);
    StringWriter text = new StringWriter();
    failure.printStackTrace(new PrintWriter(text));
    return text.toString();
  }
}

/** With no recoverer, a failure rolls back and the broker makes the dead letter. */
class Recovering extends DefaultJmsListenerContainerFactory {
  interface Recoverer {
    Message deadLetter(Session session, TextMessage failed, String origin, RuntimeException failure) throws JMSException;
  }

  private final Recoverer recoverer;

  Recovering(ConnectionFactory broker, Recoverer recoverer) {
    this.recoverer = recoverer;
    setConnectionFactory(broker);
    setSessionTransacted(true);
    setErrorHandler(failure -> {});
  }

  @Override
  protected DefaultMessageListenerContainer createContainerInstance() {
    if (recoverer == null) return super.createContainerInstance();
    return new DefaultMessageListenerContainer() {
      @Override
      protected void invokeListener(Session session, Message message) throws JMSException {
        try {
          super.invokeListener(session, message);
        } catch (RuntimeException failure) {
          try (MessageProducer producer = session.createProducer(session.createQueue(FailingShop.deadLetters))) {
            producer.send(recoverer.deadLetter(session, (TextMessage) message, getDestinationName(), failure));
          }
        }
      }
    };
  }

  static Message copy(Session session, TextMessage failed, String origin, RuntimeException failure) throws JMSException {
    Message copy = session.createTextMessage(failed.getText());
    for (Object name : Collections.list((java.util.Enumeration<?>) failed.getPropertyNames())) {
      if (!name.toString().matches("(JMS|_).*")) copy.setObjectProperty(name.toString(), failed.getObjectProperty(name.toString()));
    }
    copy.setJMSCorrelationID(failed.getJMSCorrelationID());
    copy.setStringProperty("originalQueue", origin);
    copy.setStringProperty("exceptionMessage", failure.getMessage());
    copy.setStringProperty("exceptionStackTrace", FailingShop.traceOf(failed.getJMSCorrelationID(), failure));
    return copy;
  }

  static Message envelope(Session session, TextMessage failed, String origin, RuntimeException failure) throws JMSException {
    var body = FailingShop.json.createObjectNode().put("source", origin).put("failedAt", Instant.now().toString());
    body.set("payload", FailingShop.parse(failed.getText()));
    body.putObject("error").put("message", failure.getMessage()).put("details", FailingShop.traceOf(failed.getJMSCorrelationID(), failure));
    Message envelope = session.createTextMessage(body.toString());
    envelope.setJMSCorrelationID(failed.getJMSCorrelationID());
    return envelope;
  }
}

@EnableJms
class Listeners {
  @JmsListener(destination = "payments", containerFactory = "republishing")
  public void pay(String body) {
    JsonNode order = FailingShop.parse(body);
    Pricing.coupon(order);
    Gateway.authorise(order);
  }

  @JmsListener(destination = "orders", containerFactory = "republishing")
  public void place(String body) {
    JsonNode order = FailingShop.parse(body);
    Orders.requireOpen(order);
    Customers.greeting(order);
    Addresses.floor(order);
  }

  @JmsListener(destination = "invoices", containerFactory = "enveloping")
  public void invoice(String body) {
    JsonNode order = FailingShop.parse(body);
    Pricing.cents(order);
    // Orders of many lines go to a pool, so this one fault comes with a wrapper and without.
    if (order.get("lines").size() > 1) CompletableFuture.runAsync(() -> Customers.tier(order)).join();
    else Customers.tier(order);
  }

  @JmsListener(destination = "ledger")
  public void book(@Header("schemaVersion") int version) {
    Checks.require(version < 3);
  }

  @JmsListener(destination = "loyalty")
  public void reward(@Header("tenant") String tenant) {
    Checks.require(!tenant.equals("globex"));
  }

  @JmsListener(destination = "refunds")
  public void refund(String body) {
    Checks.require(!FailingShop.parse(body).get("currency").asText().equals("CHF"));
  }

  @JmsListener(destination = "picking")
  public void pick(String body) {
    Checks.require(!FailingShop.parse(body).findValuesAsText("sku").contains("ESP-900"));
  }

  @JmsListener(destination = "routing")
  public void route(String body) {
    Checks.require(FailingShop.parse(body).get("shipTo").has("postcode"));
  }

  @JmsListener(destination = "packing")
  public void pack(byte[] body) throws IOException {
    Checks.require(!FailingShop.json.readTree(new GZIPInputStream(new ByteArrayInputStream(body))).get("giftWrap").asBoolean());
  }

  @JmsListener(destination = "receipts")
  public void print(Map<String, Object> receipt) {
    Checks.require(!receipt.get("channel").equals("kiosk"));
  }

  @JmsListener(destination = "outage.0")
  @JmsListener(destination = "outage.1")
  @JmsListener(destination = "outage.2")
  @JmsListener(destination = "outage.3")
  @JmsListener(destination = "outage.4")
  @JmsListener(destination = "outage.5")
  @JmsListener(destination = "outage.6")
  @JmsListener(destination = "outage.7")
  @JmsListener(destination = "outage.8")
  @JmsListener(destination = "outage.9")
  public void store(String body) {
    throw new RuntimeException("The database is down");
  }
}

class Routes extends RouteBuilder {
  @Override
  public void configure() {
    String channel = "jms:queue:" + FailingShop.deadLetters;
    var withTrace = deadLetterChannel(channel).useOriginalMessage().onPrepareFailure(exchange -> {
      Exception failure = exchange.getProperty(Exchange.EXCEPTION_CAUGHT, Exception.class);
      var message = exchange.getIn();
      message.setHeader("failedEndpoint", exchange.getFromEndpoint().getEndpointUri());
      message.setHeader("failedAt", Instant.now().toString());
      message.setHeader("failure", FailingShop.traceOf(message.getHeader("JMSCorrelationID", String.class), failure));
    });
    var withOrigin = deadLetterChannel(channel).useOriginalMessage()
        .onPrepareFailure(exchange -> exchange.getIn().setHeader("failedEndpoint", exchange.getFromEndpoint().getEndpointUri()));

    from("jms:queue:shipments").errorHandler(withTrace).bean(new Steps(), "ship");
    from("jms:queue:stock").errorHandler(withTrace).bean(new Steps(), "reserve");
    from("jms:queue:customs").errorHandler(withOrigin).bean(new Steps(), "declare");
    from("jms:queue:credit?transacted=true&lazyCreateTransactionManager=false").bean(new Steps(), "lend");
    from("jms:queue:labels?transacted=true&lazyCreateTransactionManager=false").bean(new Steps(), "label");
  }

  public static class Steps {
    public void ship(String body) {
      JsonNode order = FailingShop.parse(body);
      Customers.greeting(order);
      Shipments.slot(order);
      Shipments.weigh(order);
    }

    public void reserve(String body) {
      JsonNode order = FailingShop.parse(body);
      order.get("lines").forEach(line -> Stock.reserve(order, line));
    }

    public void declare(String body) {
      Checks.require(!FailingShop.parse(body).at("/shipTo/country").asText().equals("NO"));
    }

    public void lend(String body) {
      Checks.require(FailingShop.parse(body).at("/payment/installments").asInt() > 0);
    }

    public void label(String xml) {
      Checks.require(!xml.contains("<carrier>GLS</carrier>"));
    }
  }
}

class Checks {
  static void require(boolean holds) {
    if (!holds) throw new IllegalArgumentException();
  }
}

class GatewayException extends RuntimeException {
  GatewayException(String message, Throwable cause) {
    super(message, cause);
  }
}

class OutOfStockException extends RuntimeException {
  OutOfStockException(String message) {
    super(message);
  }
}

class Gateway {
  /** A provider that takes the call, and never answers. */
  private static ServerSocket provider;
  private static Socket line;

  static void authorise(JsonNode order) {
    if (!order.at("/payment/method").asText().equals("invoice")) return;
    long began = System.nanoTime();
    try {
      if (provider == null) {
        provider = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        line = new Socket(provider.getInetAddress(), provider.getLocalPort());
        line.setSoTimeout(1);
      }
      line.getInputStream().read(); // fault: timeout
    } catch (IOException cause) {
      String text = "No answer for %s after %d us (request %s)";
      throw new GatewayException(text.formatted(order.get("orderId").asText(), (System.nanoTime() - began) / 1000, java.util.UUID.randomUUID()), cause);
    }
  }
}

class Pricing {
  static int coupon(JsonNode order) {
    return Integer.parseInt(order.get("couponCents").asText()); // fault: coupon
  }

  static BigDecimal cents(JsonNode order) {
    return new BigDecimal(order.get("total").asText()).setScale(2); // fault: rounding
  }
}

class Addresses {
  static int floor(JsonNode order) {
    return Integer.parseInt(order.at("/shipTo/floor").asText()); // fault: floor
  }
}

class Customers {
  enum Tier { BASIC, SILVER, GOLD }

  static String greeting(JsonNode order) {
    return order.get("customer").get("language").asText(); // fault: language
  }

  static Tier tier(JsonNode order) {
    try {
      return FailingShop.json.treeToValue(order.at("/customer/tier"), Tier.class); // fault: tier
    } catch (JsonProcessingException cause) {
      throw new IllegalArgumentException("Bad customer " + order.at("/customer/id").asText(), cause);
    }
  }
}

class Orders {
  static void requireOpen(JsonNode order) {
    String text = "Order " + order.get("orderId").asText() + " was " + order.get("state").asText() + " at " + ZonedDateTime.now();
    Assert.state(order.get("state").asText().equals("open"), text); // fault: closed
  }
}

class Shipments {
  static LocalDate slot(JsonNode order) {
    return LocalDate.parse(order.get("deliverOn").asText()); // fault: date
  }

  static void weigh(JsonNode order) {
    double kg = order.get("weightKg").asDouble();
    Assert.state(kg <= 31.5, () -> "Parcel of " + order.get("orderId").asText() + " weighs " + kg + " kg:\n" + order.get("lines").toPrettyString()); // fault: weight
  }
}

class Stock {
  static void reserve(JsonNode order, JsonNode line) {
    if (line.get("quantity").asInt() < 10) return;
    String text = "%s wants %s of %s for %s".formatted(order.at("/customer/id").asText(), line.get("quantity"), line.get("name").asText(), order.at("/shipTo/city").asText());
    throw new OutOfStockException(text); // fault: stock
  }
}
