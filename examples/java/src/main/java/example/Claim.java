package example;

/** A request's body, such as {"kmcode": "6602", "jine": 100}: the account and the amount. */
record Claim(String kmcode, long jine) {
    Claim {
        if (kmcode == null || kmcode.isEmpty() || jine < 1)
            throw new IllegalArgumentException("a claim needs a kmcode, and a jine of 1 or more");
    }

    String lockKey() {
        return "lock:" + kmcode;
    }
}
