package example;

import com.zaxxer.hikari.HikariDataSource;
import javax.sql.DataSource;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.annotation.EnableTransactionManagement;

/** PostgreSQL, for SqlStarter and SqlMended. Without PGPORT, the service starts without them. */
@ConditionalOnProperty("PGPORT")
@Configuration(proxyBeanMethods = false)
@EnableTransactionManagement
class Database {
    @Bean
    HikariDataSource pool(@Value("${PGHOST:localhost}:${PGPORT}/${PGDATABASE:}") String address,
                          @Value("${PGUSER:postgres}") String user) {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl("jdbc:postgresql://" + address);
        pool.setUsername(user);
        pool.setMaximumPoolSize(4);
        return pool;
    }

    @Bean
    JdbcTemplate sql(DataSource pool) {
        return new JdbcTemplate(pool);
    }

    @Bean
    JdbcTransactionManager transactions(DataSource pool) {
        return new JdbcTransactionManager(pool);
    }
}
