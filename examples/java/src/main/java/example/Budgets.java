package example;

import org.redisson.api.RedissonClient;
import org.springframework.stereotype.Component;

/** Each account's balance, as a number at the key kmcode. Nothing here takes a lock. */
@Component
class Budgets {
    private final RedissonClient redis;

    Budgets(RedissonClient redis) {
        this.redis = redis;
    }

    long read(Claim claim) {
        String balance = redis.<String>getBucket(claim.kmcode()).get();
        return balance == null ? 0 : Long.parseLong(balance);
    }

    void write(Claim claim, long balance) {
        redis.getBucket(claim.kmcode()).set(balance);
    }

    boolean writeIfUnchanged(Claim claim, long expected, long balance) {
        return redis.getBucket(claim.kmcode()).compareAndSet(expected, balance);
    }
}
