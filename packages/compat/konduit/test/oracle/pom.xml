<?xml version="1.0" encoding="UTF-8"?>
<!-- Only names the library that holds Konduit's own readers and writers of JSON and protobuf. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>inferloom</groupId>
  <artifactId>konduit-oracle</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <dependencies>
    <dependency>
      <groupId>ai.konduit.serving</groupId>
      <artifactId>konduit-serving-pipeline</artifactId>
      <version>0.3.0</version>
    </dependency>
  </dependencies>
</project>
