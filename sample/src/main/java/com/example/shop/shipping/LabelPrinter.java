package com.example.shop.shipping;

import org.springframework.jms.annotation.JmsListener;
import org.springframework.stereotype.Component;

@Component
public class LabelPrinter {
    // This listener never prints a label. Click Diagnose to learn why.
    @JmsListener(destination = "${shop.queues.shipping}", selector = "carrier = 'dhl'")
    public void print(String shipment) {
        System.out.println(shipment);
    }
}
