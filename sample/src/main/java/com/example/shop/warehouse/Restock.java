package com.example.shop.warehouse;

import java.io.Serializable;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;

/** Sent to warehouse.restocks as an ObjectMessage. */
public record Restock(String sku, int quantity, BigDecimal unitCost, LocalDate neededBy, Urgency urgency, List<String> suppliers)
    implements Serializable {

  public enum Urgency { ROUTINE, URGENT }
}
