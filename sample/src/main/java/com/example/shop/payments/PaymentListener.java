package com.example.shop.payments;

import com.example.shop.Queues;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.math.BigDecimal;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.stereotype.Component;

/**
 * Authorises each payment, and tells the customer the outcome.
 * An exception leaves the message unacknowledged, and the broker moves it to DLQ.
 */
@Component
public class PaymentListener {
    private static final Logger log = LoggerFactory.getLogger(PaymentListener.class);

    @JsonIgnoreProperties(ignoreUnknown = true)
    public record Payment(String orderId, BigDecimal amount, String currency, String method, String token) {}

    private final Gateway gateway;
    private final JmsTemplate jms;
    private final ObjectMapper json;

    public PaymentListener(Gateway gateway, JmsTemplate jms, ObjectMapper json) {
        this.gateway = gateway;
        this.jms = jms;
        this.json = json;
    }

    @JmsListener(destination = "${shop.queues.payments}")
    public void onMessage(String body) throws JsonProcessingException {
        Payment payment = json.readValue(body, Payment.class);
        log.info("Authorising {}", payment.orderId());

        Gateway.Decision decision = gateway.authorise(payment);

        String template = decision.approved() ? "order-confirmed" : "payment-declined";
        Map<String, String> email = Map.of("orderId", payment.orderId(), "template", template);
        jms.convertAndSend(Queues.EMAILS, json.writeValueAsString(email));
    }
}
