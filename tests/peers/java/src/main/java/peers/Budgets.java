package peers;

import io.lettuce.core.LettuceFutures;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisFuture;
import io.lettuce.core.TransactionResult;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.api.async.RedisAsyncCommands;
import io.lettuce.core.api.sync.RedisCommands;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.stereotype.Component;

/** The plain debit, with the same commands as service/redis/debit_plain.c. */
@Component
class Budgets {
    private static final long TIMEOUT_SECONDS = 2;

    private final RedisCommands<String, String> reads;
    private final StatefulRedisConnection<String, String> writes;
    private final long workMs;
    private final String node = "java-" + ProcessHandle.current().pid();

    Budgets(RedisClient lettuce, @Value("${work-ms}") long workMs) {
        // All threads share both. They are two, so that no GET lands inside another's MULTI.
        reads = lettuce.connect().sync();
        writes = lettuce.connect();
        writes.setAutoFlushCommands(false);
        this.workMs = workMs;
    }

    String pay(Claim claim, String variant) throws InterruptedException {
        String stored = reads.get(claim.kmcode());
        if (stored == null)
            return "没钱了";
        long left = Long.parseLong(stored) - claim.jine();
        if (left < 0)
            return claim.kmcode() + "的剩余费用不足" + claim.jine();
        if (workMs > 0)
            Thread.sleep(workMs);
        write(claim, Long.toString(left), variant);
        return "报销成功";
    }

    private void write(Claim claim, String balance, String variant) {
        String tag = "{" + claim.kmcode() + "}";
        String id = UUID.randomUUID().toString();
        RedisAsyncCommands<String, String> queue = writes.async();
        RedisFuture<TransactionResult> done;
        // Only the queueing takes turns: transactions share round trips.
        synchronized (writes) {
            queue.multi();
            queue.set(claim.kmcode(), balance);
            queue.hincrby("budget:" + tag, "paid", claim.jine());
            queue.xadd("ledger:" + tag, "id", id, "jine", Long.toString(claim.jine()), "balance",
                       balance, "variant", variant, "node", node);
            done = queue.exec();
            writes.flushCommands();
        }
        for (Object reply : LettuceFutures.awaitOrCancel(done, TIMEOUT_SECONDS, TimeUnit.SECONDS)) {
            if (reply instanceof RuntimeException refusal)
                throw refusal;
        }
    }
}
