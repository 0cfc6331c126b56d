package peers;

import org.apache.catalina.connector.Connector;
import org.springframework.boot.web.embedded.tomcat.TomcatConnectorCustomizer;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RestController;

/** Lets the benchmark tune Tomcat for each workload without warming up another JVM. */
@RestController
class Threads implements TomcatConnectorCustomizer {
    private Connector connector;

    @Override
    public void customize(Connector created) {
        connector = created;
    }

    @PutMapping("/threads/{count}")
    void resize(@PathVariable("count") int count) {
        if (!connector.setProperty("maxThreads", Integer.toString(count)))
            throw new IllegalStateException("Tomcat refused " + count + " threads");
    }
}
