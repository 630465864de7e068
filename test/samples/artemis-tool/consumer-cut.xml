<?xml version="1.0"?>
<messages>
   <message id="35" priority="4" expiration="0" timestamp="1798724007367" type="bytes" user-id="c295ee38-051e-11f2-a4c8-02fc00000001">
      <properties>
         <property name="__AMQ_CID" value="c283c5ba-051e-11f2-a4c8-02fc00000001" type="simple-string"/>
         <property name="_AMQ_ROUTING_TYPE" value="1" type="byte"/>
         <property name="_AMQ_LARGE_SIZE" value="2500" type="long"/>
      </properties>
      <body isLarge="true">
      </body></message></messages>