<loginIdentityProviders>
  <provider>
    <identifier>fixed-login</identifier>
    <class>$login_class</class>
    <property name="User">$user</property>
    <property name="Password">$password</property>
  </provider>
</loginIdentityProviders>
