<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.bluejay</groupId>
    <artifactId>bluejay</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>bluejay-client</artifactId>
  <description>The host libraries</description>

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
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <executions>
          <execution>
            <id>make</id>
            <phase>compile</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>make</executable>
              <commandlineArgs>--silent --jobs=4 all</commandlineArgs>
            </configuration>
          </execution>
          <execution>
            <id>make-check</id>
            <phase>test</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>make</executable>
              <commandlineArgs>--silent --jobs=4 check</commandlineArgs>
              <skip>${skipCTests}</skip>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <!-- In verify and not package, so that install has them and scripts/setup does not wait for them. -->
      <plugin>
        <artifactId>maven-source-plugin</artifactId>
        <version>3.3.1</version>
        <executions>
          <execution>
            <phase>verify</phase>
            <goals>
              <goal>jar-no-fork</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-javadoc-plugin</artifactId>
        <version>3.11.2</version>
        <executions>
          <execution>
            <phase>verify</phase>
            <goals>
              <goal>jar</goal>
            </goals>
            <configuration>
              <doclint>all,-missing</doclint>
              <detectOfflineLinks>false</detectOfflineLinks>
              <quiet>true</quiet>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <!-- The C tests obey both of Maven's ways to skip tests. -->
  <profiles>
    <profile>
      <id>skip-tests</id>
      <activation>
        <property>
          <name>skipTests</name>
          <value>true</value>
        </property>
      </activation>
      <properties>
        <skipCTests>true</skipCTests>
      </properties>
    </profile>
    <profile>
      <id>skip-building-tests</id>
      <activation>
        <property>
          <name>maven.test.skip</name>
          <value>true</value>
        </property>
      </activation>
      <properties>
        <skipCTests>true</skipCTests>
      </properties>
    </profile>
  </profiles>
</project>
