<authorizers>
  <userGroupProvider>
    <identifier>user-file</identifier>
    <class>org.apache.nifi.authorization.FileUserGroupProvider</class>
    <property name="Users File">conf/users.xml</property>
    <property name="Initial User Identity 1">CN=admin</property>
    <property name="Initial User Identity 2">CN=node</property>
    <property name="Initial User Identity 3">CN=client</property>
    <property name="Initial User Identity 4">$user</property>
  </userGroupProvider>
  <accessPolicyProvider>
    <identifier>policy-file</identifier>
    <class>org.apache.nifi.authorization.FileAccessPolicyProvider</class>
    <property name="User Group Provider">user-file</property>
    <property name="Authorizations File">conf/authorizations.xml</property>
    <property name="Initial Admin Identity">CN=admin</property>
  </accessPolicyProvider>
  <authorizer>
    <identifier>by-policy</identifier>
    <class>org.apache.nifi.authorization.StandardManagedAuthorizer</class>
    <property name="Access Policy Provider">policy-file</property>
  </authorizer>
</authorizers>
