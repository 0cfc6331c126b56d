package peers;

import io.lettuce.core.RedisClient;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.DefaultApplicationArguments;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.web.context.WebServerInitializedEvent;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.EventListener;

/** The article's stack: Spring Boot, Redisson for the last lock, and Lettuce for the rest. */
@SpringBootApplication(proxyBeanMethods = false)
public class Service {
    private static final String USAGE =
        "usage: java -jar peers.jar --redis=redis://HOST:PORT [--port=N] [--lease-ms=N] [--work-ms=N]";

    public static void main(String[] arguments) {
        if (new DefaultApplicationArguments(arguments).getOptionValues("redis") == null) {
            System.err.println(USAGE);
            System.exit(2);
        }
        SpringApplication.run(Service.class, arguments);
    }

    @Bean(destroyMethod = "shutdown")
    RedisClient lettuce(@Value("${redis}") String url) {
        return RedisClient.create(url);
    }

    @Bean(destroyMethod = "shutdown")
    RedissonClient redisson(@Value("${redis}") String url, @Value("${lease-ms:30000}") long leaseMs,
                            @Value("${redisson.netty-threads}") int nettyThreads,
                            @Value("${redisson.connections}") int connections) {
        Config config = new Config().setLockWatchdogTimeout(leaseMs).setNettyThreads(nettyThreads);
        config.useSingleServer()
            .setAddress(url)
            .setConnectionPoolSize(connections)
            .setConnectionMinimumIdleSize(connections);
        return Redisson.create(config);
    }

    @EventListener
    void announce(WebServerInitializedEvent event) {
        System.out.println("listening on http://127.0.0.1:" + event.getWebServer().getPort());
    }
}
