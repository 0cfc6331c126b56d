package peers;

import io.lettuce.core.RedisClient;
import io.lettuce.core.SetArgs;
import io.lettuce.core.api.sync.RedisCommands;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.ThreadLocalRandom;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

/** The article's six routes. Each is as broken as the variant that it is named after. */
@RestController
class Routes {
    private static final String BUSY = "当前报销人数较多，请稍后再试";
    private static final int TRIES = 3;
    private static final int LONGEST_PAUSE_MS = 14;

    private final Budgets budgets;
    private final RedisCommands<String, String> redis;
    private final RedissonClient redisson;
    private final long leaseMs;
    private final ConcurrentMap<String, Object> monitors = new ConcurrentHashMap<>();

    Routes(Budgets budgets, RedisClient lettuce, RedissonClient redisson,
           @Value("${lease-ms:10000}") long leaseMs) {
        this.budgets = budgets;
        this.redis = lettuce.connect().sync();
        this.redisson = redisson;
        this.leaseMs = leaseMs;
    }

    @GetMapping("/healthz")
    String health() {
        return "ok";
    }

    @PostMapping("/reimbursement")
    String none(@RequestBody Claim claim) throws InterruptedException {
        return budgets.pay(claim, "none");
    }

    @PostMapping("/reimbursement2")
    String local(@RequestBody Claim claim) throws InterruptedException {
        synchronized (monitors.computeIfAbsent(claim.kmcode(), unseen -> new Object())) {
            return budgets.pay(claim, "local");
        }
    }

    @PostMapping("/reimbursement3")
    String getset(@RequestBody Claim claim) throws InterruptedException {
        if (redis.get(claim.lockKey()) != null)
            return BUSY;
        redis.set(claim.lockKey(), "1");
        try {
            return budgets.pay(claim, "getset");
        } finally {
            redis.del(claim.lockKey());
        }
    }

    @PostMapping("/reimbursement4")
    String setnx(@RequestBody Claim claim) throws InterruptedException {
        if (!takeLease(claim, "1"))
            return BUSY;
        try {
            return budgets.pay(claim, "setnx");
        } finally {
            redis.del(claim.lockKey());
        }
    }

    @PostMapping("/reimbursement5")
    String uuid(@RequestBody Claim claim) throws InterruptedException {
        String me = UUID.randomUUID().toString();
        if (!takeLease(claim, me))
            return BUSY;
        try {
            return budgets.pay(claim, "uuid");
        } finally {
            if (me.equals(redis.get(claim.lockKey())))
                redis.del(claim.lockKey());
        }
    }

    @PostMapping("/reimbursement6")
    String watchdog(@RequestBody Claim claim) throws InterruptedException {
        RLock lock = redisson.getLock(claim.lockKey());
        lock.lock();
        try {
            return budgets.pay(claim, "watchdog");
        } finally {
            lock.unlock();
        }
    }

    private boolean takeLease(Claim claim, String owner) throws InterruptedException {
        SetArgs ifAbsent = SetArgs.Builder.nx().px(leaseMs);
        for (int tries = 1; redis.set(claim.lockKey(), owner, ifAbsent) == null; tries++) {
            if (tries == TRIES)
                return false;
            Thread.sleep(ThreadLocalRandom.current().nextInt(LONGEST_PAUSE_MS + 1));
        }
        return true;
    }
}
