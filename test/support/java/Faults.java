import java.lang.management.ManagementFactory;
import javax.management.JMException;
import javax.management.ObjectName;
import javax.management.StandardMBean;
import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.ActiveMQServers;
import org.apache.activemq.artemis.core.server.plugin.ActiveMQServerPlugin;

/** A broker plugin that offers, over JMX, the faults that no client can bring about. */
public class Faults implements ActiveMQServerPlugin {
  public interface Operations {
    void forgetConnection(String id);

    /** Starts another broker behind the same agent. It has one queue, of its own name, and no acceptor. */
    void startNeighbour(String name) throws Exception;
  }

  @Override
  public void registered(ActiveMQServer server) {
    Operations operations = new Operations() {
      @Override
      public void forgetConnection(String id) {
        server.getRemotingService().getConnections().stream()
            .filter(connection -> connection.getID().toString().equals(id))
            .forEach(connection -> server.getRemotingService().removeConnection(connection.getID()));
      }

      @Override
      public void startNeighbour(String name) throws Exception {
        var configuration = new ConfigurationImpl().setName(name).setPersistenceEnabled(false).setSecurityEnabled(false)
            .addQueueConfiguration(new QueueConfiguration(name));
        ActiveMQServers.newActiveMQServer(configuration, false).start();
      }
    };
    try {
      var name = new ObjectName("queuescope.test:name=Faults");
      var jmx = ManagementFactory.getPlatformMBeanServer();
      if (!jmx.isRegistered(name)) jmx.registerMBean(new StandardMBean(operations, Operations.class), name);
    } catch (JMException failure) {
      throw new IllegalStateException(failure);
    }
  }
}
