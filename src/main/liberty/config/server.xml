<?xml version="1.0" encoding="UTF-8"?>
<server description="Decant controller">
  <featureManager>
    <feature>cdi-4.0</feature>
    <feature>servlet-6.0</feature>
    <feature>concurrent-3.0</feature>
    <feature>restfulWS-3.1</feature>
    <feature>jsonb-3.0</feature>
    <feature>mpConfig-3.1</feature>
    <feature>mpHealth-4.0</feature>
    <feature>mpFaultTolerance-4.1</feature>
    <feature>ssl-1.0</feature>
  </featureManager>

  <variable name="http.host" defaultValue="*"/>
  <variable name="http.port" defaultValue="9080"/>
  <variable name="https.port" defaultValue="9443"/>
  <httpEndpoint id="defaultHttpEndpoint" host="${http.host}" httpPort="${http.port}" httpsPort="${https.port}" httpOptionsRef="apiServer"/>
  <variable name="webhook.port" defaultValue="-1"/>
  <httpEndpoint id="webhook" host="${http.host}" httpPort="-1" httpsPort="${webhook.port}" httpOptionsRef="apiServer"/>
  <!-- The API server keeps an idle connection for 90 s, and fails a POST if this side closes first. -->
  <httpOptions id="apiServer" persistTimeout="120s"/>
  <!-- The API server's proxy proves itself with a certificate, which no other caller needs. -->
  <ssl id="defaultSSLConfig" keyStoreRef="defaultKeyStore" clientAuthenticationSupported="true"/>

  <!-- HTTP/1.1 leaves flow control to TCP, so a fast client cannot fill the heap. -->
  <variable name="upload.port" defaultValue="9444"/>
  <httpEndpoint id="upload" host="${http.host}" httpPort="-1" httpsPort="${upload.port}" protocolVersion="http/1.1">
    <sslOptions sslRef="uploadTls"/>
    <!-- The largest buffer that the server pools. A larger one is allocated anew for every read. -->
    <httpOptions incomingBodyBufferSize="65536" readTimeout="60s"/>
  </httpEndpoint>
  <ssl id="uploadTls" keyStoreRef="defaultKeyStore"/>
  <httpDispatcher enableWelcomePage="false" trustedHeaderOrigin="none"/>

  <!-- The application replaces this file whenever its certificate changes, and tells the server. The
       format demands a password; what protects the key is the pod's private directory. -->
  <variable name="decant.keystore" value="${server.output.dir}/serving.p12"/>
  <keyStore id="defaultKeyStore" location="${decant.keystore}" type="PKCS12" password="decant" updateTrigger="mbean"/>

  <config updateTrigger="disabled"/>
  <applicationMonitor updateTrigger="disabled" dropinsEnabled="false"/>
  <applicationManager startTimeout="15m"/>
  <cdi enableImplicitBeanArchives="false"/>
  <webContainer deferServletLoad="false"/>
  <webApplication location="decant.war" contextRoot="/"/>
</server>
