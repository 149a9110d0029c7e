<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.bluejay</groupId>
    <artifactId>bluejay</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>bluejay-server</artifactId>
  <description>The server that carries out alltoalls on a DPU</description>

  <dependencies>
    <dependency>
      <groupId>dev.bluejay</groupId>
      <artifactId>bluejay-protocol</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.bluejay</groupId>
      <artifactId>bluejay-transport</artifactId>
    </dependency>
    <dependency>
      <groupId>org.open-mpi</groupId>
      <artifactId>mpi</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
