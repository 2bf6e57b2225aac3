<?xml version="1.0" encoding="UTF-8"?>
<web-app xmlns="https://jakarta.ee/xml/ns/jakartaee" version="6.0">
  <!-- No library holds a web component or a bean, and searching them is a quarter of the start. -->
  <absolute-ordering/>
</web-app>
