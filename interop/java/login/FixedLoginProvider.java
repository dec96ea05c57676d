package s2s.interop;

import java.time.Duration;
import org.apache.nifi.authentication.AuthenticationResponse;
import org.apache.nifi.authentication.LoginCredentials;
import org.apache.nifi.authentication.LoginIdentityProvider;
import org.apache.nifi.authentication.LoginIdentityProviderConfigurationContext;
import org.apache.nifi.authentication.LoginIdentityProviderInitializationContext;
import org.apache.nifi.authentication.exception.InvalidLoginCredentialsException;

/** Accepts the one user and password of its configuration. NiFi itself issues and checks the tokens. */
public final class FixedLoginProvider implements LoginIdentityProvider {
    private static final Duration TOKEN_LIFETIME = Duration.ofHours(1);

    private String user;
    private String password;

    @Override
    public void initialize(LoginIdentityProviderInitializationContext context) {
    }

    @Override
    public void onConfigured(LoginIdentityProviderConfigurationContext context) {
        user = context.getProperty("User");
        password = context.getProperty("Password");
    }

    @Override
    public AuthenticationResponse authenticate(LoginCredentials credentials) {
        if (!user.equals(credentials.getUsername()) || !password.equals(credentials.getPassword())) {
            throw new InvalidLoginCredentialsException("Wrong user or password");
        }
        return new AuthenticationResponse(user, user, TOKEN_LIFETIME.toMillis(), getClass().getSimpleName());
    }

    @Override
    public void preDestruction() {
    }
}
