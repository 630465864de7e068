package com.example.shop.payments;

import com.example.shop.payments.PaymentListener.Payment;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.net.HttpURLConnection;
import java.net.URI;
import java.time.Duration;
import java.util.Currency;
import java.util.Set;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.stereotype.Component;

/** The shop's client for its payment provider. */
@Component
public class Gateway {
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(2);

    /** Too short for the provider at busy times, which is why payments end up in DLQ. */
    private static final Duration READ_TIMEOUT = Duration.ofMillis(200);

    private static final Set<String> METHODS = Set.of("card", "transfer", "wallet");
    private static final BigDecimal LARGEST_AMOUNT = new BigDecimal("5000");

    /**
     * The provider's answer.
     *
     * @param reference the provider's id for an approved payment
     * @param reason why a payment was declined
     */
    public record Decision(boolean approved, String reference, String reason) {
        static Decision approved(String reference) {
            return new Decision(true, reference, null);
        }

        static Decision declined(String reason) {
            return new Decision(false, null, reason);
        }
    }

    private final URI endpoint;
    private final ObjectMapper json;

    public Gateway(@Value("${shop.gateway}") URI endpoint, ObjectMapper json) {
        this.endpoint = endpoint;
        this.json = json;
    }

    /**
     * Reserves the amount of a payment.
     *
     * <p>The order id is the idempotency key, so it is safe to retry a payment
     * whose first attempt timed out.
     *
     * @throws GatewayException when the provider gives no answer
     */
    public Decision authorise(Payment payment) {
        if (!METHODS.contains(payment.method())) {
            return Decision.declined("unknown method");
        }
        if (payment.amount().signum() <= 0) {
            return Decision.declined("nothing to pay");
        }
        if (payment.amount().compareTo(LARGEST_AMOUNT) > 0) {
            return Decision.declined("needs a manual check");
        }

        ObjectNode request = json.createObjectNode()
            .put("amount", minorUnits(payment))
            .put("currency", payment.currency())
            .put("method", payment.method())
            .put("token", payment.token())
            .put("capture", false);

        try {
            JsonNode reply = post(payment.orderId(), request);
            if (reply.path("approved").asBoolean()) {
                return Decision.approved(reply.path("reference").asText());
            }
            return Decision.declined(reply.path("reason").asText("declined"));
        } catch (IOException cause) {
            // The outcome is unknown, so this must not pass for a decline.
            throw new GatewayException("Could not authorise " + payment.orderId(), cause);
        }
    }

    /** The provider counts in cents, or whatever the currency's smallest unit is. */
    private static long minorUnits(Payment payment) {
        int digits = Currency.getInstance(payment.currency()).getDefaultFractionDigits();
        return payment.amount().movePointRight(digits).longValueExact();
    }

    private HttpURLConnection open(String idempotencyKey) throws IOException {
        HttpURLConnection connection = (HttpURLConnection) endpoint.toURL().openConnection();
        connection.setRequestMethod("POST");
        connection.setRequestProperty("Accept", "application/json");
        connection.setRequestProperty("Content-Type", "application/json");
        connection.setRequestProperty("Idempotency-Key", idempotencyKey);
        connection.setConnectTimeout((int) CONNECT_TIMEOUT.toMillis());
        connection.setReadTimeout((int) READ_TIMEOUT.toMillis());
        connection.setInstanceFollowRedirects(false);
        connection.setDoOutput(true);
        return connection;
    }

    /** The provider answers a decline with 402, and explains it in the body. */
    private static InputStream replyOf(HttpURLConnection connection, int status) throws IOException {
        return switch (status) {
            case HttpURLConnection.HTTP_OK -> connection.getInputStream();
            case HttpURLConnection.HTTP_PAYMENT_REQUIRED -> connection.getErrorStream();
            default -> throw new IOException("The provider answered " + status);
        };
    }

    /**
     * Sends one request, and reads its reply.
     *
     * @throws IOException on a time-out, and on any status but 200 and 402
     */
    private JsonNode post(String idempotencyKey, ObjectNode request) throws IOException {
        HttpURLConnection connection = open(idempotencyKey);
        try {
            try (OutputStream out = connection.getOutputStream()) {
                json.writeValue(out, request);
            }

            int status = connection.getResponseCode();
            try (InputStream in = replyOf(connection, status)) {
                return json.readTree(in);
            }
        } finally {
            connection.disconnect();
        }
    }
}
