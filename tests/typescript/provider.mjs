// A real OpenID provider on loopback. Its sign-in page asks only for a name.
import { generateKeyPairSync } from "node:crypto";
import { createServer } from "node:http";
import Provider from "oidc-provider";

const { port, clients, people } = JSON.parse(process.argv[2]);
// Exporting the key afterwards can deadlock Node, when garbage is collected meanwhile.
const privateKeyEncoding = { format: "jwk" };
const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048, privateKeyEncoding });
const SCOPE = "openid email groups";

const provider = new Provider(`http://localhost:${port}`, {
  clients,
  jwks: { keys: [privateKey] },
  cookies: { keys: ["for tests"] },
  claims: { openid: ["sub"], email: ["email"], groups: ["groups"] },
  pkce: { required: () => true },
  findAccount: (_, sub) => ({
    accountId: sub,
    claims: () => ({ sub, email: `${sub}@example.com`, groups: people[sub] }),
  }),
  extraTokenClaims: (_, token) => ({ groups: people[token.accountId] }),
  renderError: (context, problem) => (context.body = problem),
  features: {
    devInteractions: { enabled: false },
    registration: { enabled: true },
    resourceIndicators: {
      getResourceServerInfo: (_, audience) => ({ scope: SCOPE, audience, accessTokenFormat: "jwt" }),
    },
  },
});

async function interact(request, response) {
  const { params } = await provider.interactionDetails(request, response);
  const accountId = new URL(request.url, provider.issuer).searchParams.get("name");
  if (!accountId) {
    response.setHeader("Content-Type", "text/html");
    return response.end('<form><input name="name" aria-label="Name"></form>');
  }
  if (!people[accountId])
    return provider.interactionFinished(request, response, { error: "access_denied" });
  const grant = new provider.Grant({ accountId, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  if (params.resource) grant.addResourceScope(params.resource, SCOPE);
  const result = { login: { accountId }, consent: { grantId: await grant.save() } };
  return provider.interactionFinished(request, response, result);
}

const serve = provider.callback();
createServer((request, response) =>
  (request.url.startsWith("/interaction/") ? interact : serve)(request, response),
).listen(port, "127.0.0.1");
