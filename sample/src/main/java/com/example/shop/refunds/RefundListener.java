package com.example.shop.refunds;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.Map;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.stereotype.Component;

@Component
public class RefundListener {
    private static final Map<String, String> ACCOUNTS = Map.of("EUR", "1200", "USD", "1210", "GBP", "1220");

    private final ObjectMapper json;

    public RefundListener(ObjectMapper json) {
        this.json = json;
    }

    // Some refunds fail here, and nothing records why. The Failures tab of DLQ shows what they have in common.
    @JmsListener(destination = "refunds")
    public void book(String body) throws JsonProcessingException {
        JsonNode refund = json.readTree(body);
        String account = ACCOUNTS.get(refund.path("currency").asText());
        System.out.println(account.concat(" ").concat(refund.path("amount").asText()));
    }
}
