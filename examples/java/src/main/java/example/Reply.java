package example;

/** The service's answers. Only APPROVED means that the claim was paid. */
final class Reply {
    static final String APPROVED = "报销成功";
    static final String INSUFFICIENT = "剩余费用不足";
    static final String BUSY = "当前报销人数较多，请稍后再试";

    private Reply() {
    }
}
