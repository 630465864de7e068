package com.example.shop;

public final class Queues {
    public static final String ORDERS = "orders";
    public static final String CHECKOUT = "checkout";
    public static final String INVOICES = "invoices";
    public static final String EMAILS = "emails";

    private Queues() {}
}
