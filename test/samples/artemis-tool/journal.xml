
<activemq-journal>
   <bindings>
      <address-binding routing-types="ANYCAST" name="taken" id="16"/>
      <address-binding routing-types="MULTICAST" name="events" id="128"/>
      <address-binding routing-types="ANYCAST" name="DLQ" id="2"/>
      <address-binding routing-types="ANYCAST" name="payments" id="146"/>
      <address-binding routing-types="ANYCAST" name="ExpiryQueue" id="6"/>
      <address-binding routing-types="MULTICAST" name="activemq.notifications" id="10"/>
      <address-binding routing-types="ANYCAST" name="orders" id="42"/>
      <address-binding routing-types="ANYCAST" name="$sys.mqtt.sessions" id="12"/>
      <queue-binding address="taken" filter-string="" name="taken" id="17" routing-type="ANYCAST"/>
      <queue-binding address="events" filter-string="" name="billing" id="129" routing-type="MULTICAST"/>
      <queue-binding address="DLQ" filter-string="" name="DLQ" id="3" routing-type="ANYCAST"/>
      <queue-binding address="payments" filter-string="" name="payments" id="147" routing-type="ANYCAST"/>
      <queue-binding address="events" filter-string="" name="shipping" id="132" routing-type="MULTICAST"/>
      <queue-binding address="ExpiryQueue" filter-string="" name="ExpiryQueue" id="7" routing-type="ANYCAST"/>
      <queue-binding address="orders" filter-string="" name="orders" id="43" routing-type="ANYCAST"/>
      <queue-binding address="$sys.mqtt.sessions" filter-string="" name="$sys.mqtt.sessions" id="13" routing-type="ANYCAST"/>
   </bindings>
   <messages>
      <message id="50" priority="7" expiration="0" timestamp="1798724007486" type="text" user-id="c2a83dbe-051e-11f2-a4c8-02fc00000001">
         <properties>
            <property name="_AMQ_GROUP_ID" value="acme" type="simple-string"/>
            <property name="_AMQ_GROUP_SEQUENCE" value="3" type="integer"/>
            <property name="_AMQ_ROUTING_TYPE" value="1" type="byte"/>
            <property name="tenant" value="a &quot;b&quot; &lt;c&gt; &amp; d" type="simple-string"/>
            <property name="quantity" value="7" type="integer"/>
            <property name="JMSCorrelationID" value="c-7" type="simple-string"/>
            <property name="account" value="9007199254740993" type="long"/>
            <property name="__AMQ_CID" value="c2a4e25b-051e-11f2-a4c8-02fc00000001" type="simple-string"/>
            <property name="small" value="300" type="short"/>
            <property name="JMSReplyTo" value="queue://replies" type="simple-string"/>
            <property name="total" value="1.0E21" type="double"/>
            <property name="nothing" value="_AMQ_NULL" type="bytes"/>
            <property name="tiny" value="-7" type="byte"/>
            <property name="empty" value="" type="simple-string"/>
            <property name="share" value="0.1" type="float"/>
            <property name="JMSType" value="Order" type="simple-string"/>
            <property name="lines" value="one	two
three" type="simple-string"/>
            <property name="rush" value="true" type="boolean"/>
         </properties>
         <queues>
            <queue name="orders"/>
         </queues>
         <body>
            <![CDATA[AQAAAGogAHsAIgBuAGEAbQBlACIAOgAgACIAWgBvAOsAIAA92ADeIgAsACAAIgBuAG8AdABlACIAOgAgACIAPABhAD4AIAAmACAAYgAiAH0ACgAgACAAcwBlAGMAbwBuAGQAIABsAGkAbgBlAAoA]]>
         </body>
      </message>
      <message id="51" priority="4" expiration="0" timestamp="1798724007487" type="text" user-id="c2a83dbf-051e-11f2-a4c8-02fc00000001">
         <properties>
            <property name="__AMQ_CID" value="c2a4e25b-051e-11f2-a4c8-02fc00000001" type="simple-string"/>
            <property name="_AMQ_ROUTING_TYPE" value="1" type="byte"/>
         </properties>
         <queues>
            <queue name="orders"/>
         </queues>
         <body>
            <![CDATA[AQAAACB3AGkAbgBkAG8AdwBzAA0ACgBsAGkAbgBlAHMADQAKAA==]]>
         </body>
      </message>
      <message id="52" priority="4" expiration="0" timestamp="1798724007487" type="text" user-id="c2a83dc0-051e-11f2-a4c8-02fc00000001">
         <properties>
            <property name="__AMQ_CID" value="c2a4e25b-051e-11f2-a4c8-02fc00000001" type="simple-string"/>
            <property name="_AMQ_ROUTING_TYPE" value="1" type="byte"/>
         </properties>
         <queues>
            <queue name="orders"/>
         </queues>
         <body>
            <![CDATA[AQAAAGY8AG0AZQBzAHMAYQBnAGUAPgA8AGIAbwBkAHkAPgA8ACEAWwBDAEQAQQBUAEEAWwBhACAAPAAgAGIAXQBdAD4APAAvAGIAbwBkAHkAPgAgAAEAPAAvAG0AZQBzAHMAYQBnAGUAPgA=]]>
         </body>
      </message>
      <message id="53" priority="4" expiration="0" timestamp="1798724007487" type="text" user-id="c2a83dc1-051e-11f2-a4c8-02fc00000001">
         <properties>
            <property name="__AMQ_CID" value="c2a4e25b-051e-11f2-a4c8-02fc00000001" type="simple-string"/>
            <property name="_AMQ_ROUTING_TYPE" value="1" type="byte"/>
         </properties>
         <queues>
            <queue name="orders"/>
         </queues>
         <body>
            <![CDATA[AQAAAAhRAFUASgBEAA==]]>
         </body>
      </message>
      <message id="54" priority="4" expiration="0" timestamp="1798724007487" type="text" user-id="c2a83dc2-051e-11f2-a4c8-02fc00000001">
         <properties>
            <property name="__AMQ_CID" value="c2a4e25b-051e-11f2-a4c8-02fc00000001" type="simple-string"/>
            <property name="_AMQ_ROUTING_TYPE" value="1" type="byte"/>
         </properties>
         <queues>
            <queue name="orders"/>
         </queues>
         <body>
            <![CDATA[AQAAAAA=]]>
         </body>
      </message>
      <message id="55" priority="4" expiration="0" timestamp="1798724007488" type="bytes" user-id="c2a864d3-051e-11f2-a4c8-02fc00000001">
         <properties>
            <property name="__AMQ_CID" value="c2a4e25b-051e-11f2-a4c8-02fc00000001" type="simple-string"/>
            <property name="_AMQ_ROUTING_TYPE" value="1" type="byte"/>
         </properties>
         <queues>
            <queue name="orders"/>
         </queues>
         <body>
            <![CDATA[AAcOFRwjKjE4P0ZNVFtiaXB3foWMk5qhqK-2vcTL0tng5-71AQgPFh0kKzI5QEdOVVxjanF4f4aNlJuiqbC3vsXM09rh6O_2AgkQFx4lLDM6QUhPVl1ka3J5gIeOlZyjqrG4v8bN1Nvi6fD3AwoRGB8mLTQ7QklQV15lbHN6gYiPlp2kq7K5wMfO1dzj6vH4BAsSGSAnLjU8Q0pRWF9mbXR7gomQl56lrLO6wcjP1t3k6_L5BQwTGiEoLzY9REtSWWBnbnV8g4qRmJ-mrbS7wsnQ197l7PP6Bg0UGyIpMDc-RUxTWmFob3Z9hIuSmaCnrrW8w8rR2N_m7fQABw4VHCMqMTg_Rk1UW2JpcHd-hYyTmqGor7a9xMvS2eDn7vUBCA8WHSQrMjlAR05V]]>
         </body>
      </message>
      <message id="56" priority="4" expiration="0" timestamp="1798724007488" type="map" user-id="c2a864d4-051e-11f2-a4c8-02fc00000001">
         <properties>
            <property name="__AMQ_CID" value="c2a4e25b-051e-11f2-a4c8-02fc00000001" type="simple-string"/>
            <property name="_AMQ_ROUTING_TYPE" value="1" type="byte"/>
         </properties>
         <queues>
            <queue name="orders"/>
         </queues>
         <body>
            <![CDATA[AQAAAAMAAAAGcgBhAHcABAAAAAIBAgAAAApjAG8AdQBuAHQABwAAAAAAAAAHAAAACG4AYQBtAGUACgAAAAZaAG8A6wA=]]>
         </body>
      </message>
      <message id="57" priority="4" expiration="0" timestamp="1798724007488" type="stream" user-id="c2a864d5-051e-11f2-a4c8-02fc00000001">
         <properties>
            <property name="__AMQ_CID" value="c2a4e25b-051e-11f2-a4c8-02fc00000001" type="simple-string"/>
            <property name="_AMQ_ROUTING_TYPE" value="1" type="byte"/>
         </properties>
         <queues>
            <queue name="orders"/>
         </queues>
         <body>
            <![CDATA[CgEAAAADAG8AbgBlBgAAAAIC_w==]]>
         </body>
      </message>
      <message id="58" priority="4" expiration="0" timestamp="1798724007488" type="object" user-id="c2a864d6-051e-11f2-a4c8-02fc00000001">
         <properties>
            <property name="__AMQ_CID" value="c2a4e25b-051e-11f2-a4c8-02fc00000001" type="simple-string"/>
            <property name="_AMQ_ROUTING_TYPE" value="1" type="byte"/>
         </properties>
         <queues>
            <queue name="orders"/>
         </queues>
         <body>
            <![CDATA[AAAAQqztAAVzcgATamF2YS51dGlsLkFycmF5TGlzdHiB0h2Zx2GdAwABSQAEc2l6ZXhwAAAAAncEAAAAAnQAAWF0AAFieA==]]>
         </body>
      </message>
      <message id="59" priority="4" expiration="0" timestamp="1798724007488" type="default" user-id="c2a864d7-051e-11f2-a4c8-02fc00000001">
         <properties>
            <property name="__AMQ_CID" value="c2a4e25b-051e-11f2-a4c8-02fc00000001" type="simple-string"/>
            <property name="_AMQ_ROUTING_TYPE" value="1" type="byte"/>
         </properties>
         <queues>
            <queue name="orders"/>
         </queues>
         <body>
            <![CDATA[]]>
         </body>
      </message>
      <message id="60" priority="4" expiration="0" timestamp="1798724007495" type="text" user-id="c2a97648-051e-11f2-a4c8-02fc00000001">
         <properties>
            <property name="__AMQ_CID" value="c2a4e25b-051e-11f2-a4c8-02fc00000001" type="simple-string"/>
            <property name="_AMQ_ROUTING_TYPE" value="1" type="byte"/>
            <property name="_AMQ_LARGE_SIZE" value="3505" type="long"/>
         </properties>
         <queues>
            <queue name="orders"/>
         </queues>
         <body isLarge="true">
            <![CDATA[AQAADaxaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWg==]]>
            <![CDATA[AG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIA==]]>
            <![CDATA[AD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIA==]]>
            <![CDATA[AFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAFoAbwDrACAAPdgA3iAAWgBvAOsAIAA92ADeIABaAG8A6wAgAD3YAN4gAA==]]>
         </body>
      </message>
      <message id="61" priority="4" expiration="0" timestamp="1798724007496" type="bytes" user-id="c2a99d59-051e-11f2-a4c8-02fc00000001">
         <properties>
            <property name="__AMQ_CID" value="c2a4e25b-051e-11f2-a4c8-02fc00000001" type="simple-string"/>
            <property name="_AMQ_ROUTING_TYPE" value="1" type="byte"/>
            <property name="_AMQ_LARGE_SIZE" value="2500" type="long"/>
         </properties>
         <queues>
            <queue name="orders"/>
         </queues>
         <body isLarge="true">
            <![CDATA[AAcOFRwjKjE4P0ZNVFtiaXB3foWMk5qhqK-2vcTL0tng5-71AQgPFh0kKzI5QEdOVVxjanF4f4aNlJuiqbC3vsXM09rh6O_2AgkQFx4lLDM6QUhPVl1ka3J5gIeOlZyjqrG4v8bN1Nvi6fD3AwoRGB8mLTQ7QklQV15lbHN6gYiPlp2kq7K5wMfO1dzj6vH4BAsSGSAnLjU8Q0pRWF9mbXR7gomQl56lrLO6wcjP1t3k6_L5BQwTGiEoLzY9REtSWWBnbnV8g4qRmJ-mrbS7wsnQ197l7PP6Bg0UGyIpMDc-RUxTWmFob3Z9hIuSmaCnrrW8w8rR2N_m7fQABw4VHCMqMTg_Rk1UW2JpcHd-hYyTmqGor7a9xMvS2eDn7vUBCA8WHSQrMjlAR05VXGNqcXh_ho2Um6KpsLe-xczT2uHo7_YCCRAXHiUsMzpBSE9WXWRrcnmAh46VnKOqsbi_xs3U2-Lp8PcDChEYHyYtNDtCSVBXXmVsc3qBiI-WnaSrsrnAx87V3OPq8fgECxIZICcuNTxDSlFYX2ZtdHuCiZCXnqWss7rByM_W3eTr8vkFDBMaISgvNj1ES1JZYGdudXyDipGYn6attLvCydDX3uXs8_oGDRQbIikwNz5FTFNaYWhvdn2Ei5KZoKeutbzDytHY3-bt9AAHDhUcIyoxOD9GTVRbYmlwd36FjJOaoaivtr3Ey9LZ4Ofu9QEIDxYdJCsyOUBHTlVcY2pxeH-GjZSboqmwt77FzNPa4ejv9gIJEBceJSwzOkFIT1ZdZGtyeYCHjpWco6qxuL_GzdTb4unw9wMKERgfJi00O0JJUFdeZWxzeoGIj5adpKuyucDHztXc4-rx-AQLEhkgJy41PENKUVhfZm10e4KJkJeepayzusHIz9bd5Ovy-QUMExohKC82PURLUllgZ251fIOKkZifpq20u8LJ0Nfe5ezz-gYNFBsiKTA3PkVMU1phaG92fYSLkpmgp661vMPK0djf5u30AAcOFRwjKjE4P0ZNVFtiaXB3foWMk5qhqK-2vcTL0tng5-71AQgPFh0kKzI5QEdOVVxjanF4f4aNlJuiqbC3vsXM09rh6O_2AgkQFx4lLDM6QUhPVl1ka3J5gIeOlZyjqrG4v8bN1Nvi6fD3AwoRGB8mLTQ7QklQV15lbHN6gYiPlp2kq7K5wMfO1dzj6vH4BAsSGSAnLjU8Q0pRWF9mbXR7gomQl56lrLO6wcjP1t3k6_L5BQwTGiEoLzY9REtSWWBnbnV8g4qRmJ-mrbS7wsnQ197l7PP6Bg0UGyIpMDc-RUxTWmFob3Z9hIuSmaCnrrW8w8rR2A==]]>
            <![CDATA[3-bt9AAHDhUcIyoxOD9GTVRbYmlwd36FjJOaoaivtr3Ey9LZ4Ofu9QEIDxYdJCsyOUBHTlVcY2pxeH-GjZSboqmwt77FzNPa4ejv9gIJEBceJSwzOkFIT1ZdZGtyeYCHjpWco6qxuL_GzdTb4unw9wMKERgfJi00O0JJUFdeZWxzeoGIj5adpKuyucDHztXc4-rx-AQLEhkgJy41PENKUVhfZm10e4KJkJeepayzusHIz9bd5Ovy-QUMExohKC82PURLUllgZ251fIOKkZifpq20u8LJ0Nfe5ezz-gYNFBsiKTA3PkVMU1phaG92fYSLkpmgp661vMPK0djf5u30AAcOFRwjKjE4P0ZNVFtiaXB3foWMk5qhqK-2vcTL0tng5-71AQgPFh0kKzI5QEdOVVxjanF4f4aNlJuiqbC3vsXM09rh6O_2AgkQFx4lLDM6QUhPVl1ka3J5gIeOlZyjqrG4v8bN1Nvi6fD3AwoRGB8mLTQ7QklQV15lbHN6gYiPlp2kq7K5wMfO1dzj6vH4BAsSGSAnLjU8Q0pRWF9mbXR7gomQl56lrLO6wcjP1t3k6_L5BQwTGiEoLzY9REtSWWBnbnV8g4qRmJ-mrbS7wsnQ197l7PP6Bg0UGyIpMDc-RUxTWmFob3Z9hIuSmaCnrrW8w8rR2N_m7fQABw4VHCMqMTg_Rk1UW2JpcHd-hYyTmqGor7a9xMvS2eDn7vUBCA8WHSQrMjlAR05VXGNqcXh_ho2Um6KpsLe-xczT2uHo7_YCCRAXHiUsMzpBSE9WXWRrcnmAh46VnKOqsbi_xs3U2-Lp8PcDChEYHyYtNDtCSVBXXmVsc3qBiI-WnaSrsrnAx87V3OPq8fgECxIZICcuNTxDSlFYX2ZtdHuCiZCXnqWss7rByM_W3eTr8vkFDBMaISgvNj1ES1JZYGdudXyDipGYn6attLvCydDX3uXs8_oGDRQbIikwNz5FTFNaYWhvdn2Ei5KZoKeutbzDytHY3-bt9AAHDhUcIyoxOD9GTVRbYmlwd36FjJOaoaivtr3Ey9LZ4Ofu9QEIDxYdJCsyOUBHTlVcY2pxeH-GjZSboqmwt77FzNPa4ejv9gIJEBceJSwzOkFIT1ZdZGtyeYCHjpWco6qxuL_GzdTb4unw9wMKERgfJi00O0JJUFdeZWxzeoGIj5adpKuyucDHztXc4-rx-AQLEhkgJy41PENKUVhfZm10e4KJkJeepayzusHIz9bd5Ovy-QUMExohKC82PURLUllgZ251fIOKkZifpq20u8LJ0Nfe5ezz-gYNFBsiKTA3PkVMU1phaG92fYSLkpmgp661vA==]]>
            <![CDATA[w8rR2N_m7fQABw4VHCMqMTg_Rk1UW2JpcHd-hYyTmqGor7a9xMvS2eDn7vUBCA8WHSQrMjlAR05VXGNqcXh_ho2Um6KpsLe-xczT2uHo7_YCCRAXHiUsMzpBSE9WXWRrcnmAh46VnKOqsbi_xs3U2-Lp8PcDChEYHyYtNDtCSVBXXmVsc3qBiI-WnaSrsrnAx87V3OPq8fgECxIZICcuNTxDSlFYX2ZtdHuCiZCXnqWss7rByM_W3eTr8vkFDBMaISgvNj1ES1JZYGdudXyDipGYn6attLvCydDX3uXs8_oGDRQbIikwNz5FTFNaYWhvdn2Ei5KZoKeutbzDytHY3-bt9AAHDhUcIyoxOD9GTVRbYmlwd36FjJOaoaivtr3Ey9LZ4Ofu9QEIDxYdJCsyOUBHTlVcY2pxeH-GjZSboqmwt77FzNPa4ejv9gIJEBceJSwzOkFIT1ZdZGtyeYCHjpWco6qxuL_GzdTb4unw9wMKERgfJi00O0JJUFdeZWxzeoGIj5adpKuyucDHztXc4-rx-AQLEhkgJy41PENKUVhfZm10e4KJkJeepayzusHIz9bd5Ovy-QUMExohKC82PURLUllgZ251fIOKkZifpq20u8LJ0Nfe5ezz-gYNFBsiKTA3PkVMU1phaG92fYSLkpmgp64=]]>
         </body>
      </message>
      <message id="139" priority="4" expiration="0" timestamp="1798724013918" type="text" user-id="c67d88bf-051e-11f2-a4c8-02fc00000001">
         <properties>
            <property name="__AMQ_CID" value="c67c292c-051e-11f2-a4c8-02fc00000001" type="simple-string"/>
            <property name="_AMQ_ROUTING_TYPE" value="0" type="byte"/>
         </properties>
         <queues>
            <queue name="billing"/>
            <queue name="shipping"/>
         </queues>
         <body>
            <![CDATA[AQAAABBmAG8AcgAgAGIAbwB0AGgA]]>
         </body>
      </message>
      <message id="168" priority="4" expiration="0" timestamp="1798724013972" type="text" user-id="c685c625-051e-11f2-a4c8-02fc00000001">
         <properties>
            <property name="__AMQ_CID" value="c6843f82-051e-11f2-a4c8-02fc00000001" type="simple-string"/>
            <property name="_AMQ_ORIG_QUEUE" value="payments" type="simple-string"/>
            <property name="_AMQ_ORIG_ROUTING_TYPE" value="1" type="byte"/>
            <property name="_AMQ_ORIG_ADDRESS" value="payments" type="simple-string"/>
            <property name="_AMQ_ORIG_MESSAGE_ID" value="154" type="long"/>
         </properties>
         <queues>
            <queue name="DLQ"/>
         </queues>
         <body>
            <![CDATA[AQAAAAxmAGEAaQBsAGUAZAA=]]>
         </body>
      </message>
   </messages>
</activemq-journal>