<?xml version="1.0"?>
<messages>
   <message id="24" priority="7" expiration="0" timestamp="1798724007341" type="text" user-id="c291f68d-051e-11f2-a4c8-02fc00000001">
      <properties>
         <property name="_AMQ_GROUP_ID" value="acme" type="simple-string"/>
         <property name="_AMQ_GROUP_SEQUENCE" value="3" type="integer"/>
         <property name="_AMQ_ROUTING_TYPE" value="1" type="byte"/>
         <property name="tenant" value="a &quot;b&quot; &lt;c&gt; &amp; d" type="simple-string"/>
         <property name="quantity" value="7" type="integer"/>
         <property name="JMSCorrelationID" value="c-7" type="simple-string"/>
         <property name="account" value="9007199254740993" type="long"/>
         <property name="__AMQ_CID" value="c283c5ba-051e-11f2-a4c8-02fc00000001" type="simple-string"/>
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
      <body>
         <![CDATA[ {"name": "Zoë 😀", "note": "<a> & b"}
  second line
]]>
      </body>
   </message>
   <message id="25" priority="4" expiration="0" timestamp="1798724007344" type="text" user-id="c2926bbe-051e-11f2-a4c8-02fc00000001">
      <properties>
         <property name="__AMQ_CID" value="c283c5ba-051e-11f2-a4c8-02fc00000001" type="simple-string"/>
         <property name="_AMQ_ROUTING_TYPE" value="1" type="byte"/>
      </properties>
      <body>
         <![CDATA[windows
lines
]]>
      </body>
   </message>
   <message id="26" priority="4" expiration="0" timestamp="1798724007344" type="text" user-id="c2926bbf-051e-11f2-a4c8-02fc00000001">
      <properties>
         <property name="__AMQ_CID" value="c283c5ba-051e-11f2-a4c8-02fc00000001" type="simple-string"/>
         <property name="_AMQ_ROUTING_TYPE" value="1" type="byte"/>
      </properties>
      <body>
         <![CDATA[<message><body><![CDATA[a < b]]></body> </message>]]>
      </body>
   </message>
   <message id="27" priority="4" expiration="0" timestamp="1798724007344" type="text" user-id="c2926bc0-051e-11f2-a4c8-02fc00000001">
      <properties>
         <property name="__AMQ_CID" value="c283c5ba-051e-11f2-a4c8-02fc00000001" type="simple-string"/>
         <property name="_AMQ_ROUTING_TYPE" value="1" type="byte"/>
      </properties>
      <body>
         <![CDATA[QUJD]]>
      </body>
   </message>
   <message id="28" priority="4" expiration="0" timestamp="1798724007344" type="text" user-id="c2926bc1-051e-11f2-a4c8-02fc00000001">
      <properties>
         <property name="__AMQ_CID" value="c283c5ba-051e-11f2-a4c8-02fc00000001" type="simple-string"/>
         <property name="_AMQ_ROUTING_TYPE" value="1" type="byte"/>
      </properties>
      <body>
         <![CDATA[]]>
      </body>
   </message>
   <message id="29" priority="4" expiration="0" timestamp="1798724007346" type="bytes" user-id="c292b9e2-051e-11f2-a4c8-02fc00000001">
      <properties>
         <property name="__AMQ_CID" value="c283c5ba-051e-11f2-a4c8-02fc00000001" type="simple-string"/>
         <property name="_AMQ_ROUTING_TYPE" value="1" type="byte"/>
      </properties>
      <body>
         <![CDATA[AAcOFRwjKjE4P0ZNVFtiaXB3foWMk5qhqK-2vcTL0tng5-71AQgPFh0kKzI5QEdOVVxjanF4f4aNlJuiqbC3vsXM09rh6O_2AgkQFx4lLDM6QUhPVl1ka3J5gIeOlZyjqrG4v8bN1Nvi6fD3AwoRGB8mLTQ7QklQV15lbHN6gYiPlp2kq7K5wMfO1dzj6vH4BAsSGSAnLjU8Q0pRWF9mbXR7gomQl56lrLO6wcjP1t3k6_L5BQwTGiEoLzY9REtSWWBnbnV8g4qRmJ-mrbS7wsnQ197l7PP6Bg0UGyIpMDc-RUxTWmFob3Z9hIuSmaCnrrW8w8rR2N_m7fQABw4VHCMqMTg_Rk1UW2JpcHd-hYyTmqGor7a9xMvS2eDn7vUBCA8WHSQrMjlAR05V]]>
      </body>
   </message>
   <message id="30" priority="4" expiration="0" timestamp="1798724007349" type="map" user-id="c2932f13-051e-11f2-a4c8-02fc00000001">
      <properties>
         <property name="__AMQ_CID" value="c283c5ba-051e-11f2-a4c8-02fc00000001" type="simple-string"/>
         <property name="_AMQ_ROUTING_TYPE" value="1" type="byte"/>
      </properties>
      <body>
         <![CDATA[AQAAAAMAAAAGcgBhAHcABAAAAAIBAgAAAApjAG8AdQBuAHQABwAAAAAAAAAHAAAACG4AYQBtAGUACgAAAAZaAG8A6wA=]]>
      </body>
   </message>
   <message id="31" priority="4" expiration="0" timestamp="1798724007350" type="stream" user-id="c2935624-051e-11f2-a4c8-02fc00000001">
      <properties>
         <property name="__AMQ_CID" value="c283c5ba-051e-11f2-a4c8-02fc00000001" type="simple-string"/>
         <property name="_AMQ_ROUTING_TYPE" value="1" type="byte"/>
      </properties>
      <body>
         <![CDATA[CgEAAAADAG8AbgBlBgAAAAIC_w==]]>
      </body>
   </message>
   <message id="32" priority="4" expiration="0" timestamp="1798724007364" type="object" user-id="c2957905-051e-11f2-a4c8-02fc00000001">
      <properties>
         <property name="__AMQ_CID" value="c283c5ba-051e-11f2-a4c8-02fc00000001" type="simple-string"/>
         <property name="_AMQ_ROUTING_TYPE" value="1" type="byte"/>
      </properties>
      <body>
         <![CDATA[AAAAQqztAAVzcgATamF2YS51dGlsLkFycmF5TGlzdHiB0h2Zx2GdAwABSQAEc2l6ZXhwAAAAAncEAAAAAnQAAWF0AAFieA==]]>
      </body>
   </message>
   <message id="33" priority="4" expiration="0" timestamp="1798724007365" type="default" user-id="c295a016-051e-11f2-a4c8-02fc00000001">
      <properties>
         <property name="__AMQ_CID" value="c283c5ba-051e-11f2-a4c8-02fc00000001" type="simple-string"/>
         <property name="_AMQ_ROUTING_TYPE" value="1" type="byte"/>
      </properties>
      <body>
         <![CDATA[]]>
      </body>
   </message>
</messages>