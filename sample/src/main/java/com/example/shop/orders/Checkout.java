package com.example.shop.orders;

import com.example.shop.Queues;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.stereotype.Component;

@Component
public class Checkout {
    private final JmsTemplate jms;

    public Checkout(JmsTemplate jms) {
        this.jms = jms;
    }

    @JmsListener(destination = Queues.CHECKOUT)
    public void place(String order) {
        jms.convertAndSend(Queues.ORDERS, order);
        jms.convertAndSend(Queues.INVOICES, order);
        // Misspelt on purpose: the lens above it notices.
        jms.convertAndSend("inventroy", order);
    }
}
