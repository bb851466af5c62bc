// Asks with OpenAI's own client, streamed and not, and prints what came back.
import OpenAI from "openai";

const { baseURL, apiKey, question } = JSON.parse(process.argv[2]);
const client = new OpenAI({ baseURL, apiKey, maxRetries: 0 });
const request = { model: "docshell", messages: [{ role: "user", content: question }] };

const models = (await client.models.list()).data.map((model) => model.id);
const plain = await client.chat.completions.create(request);
const streamed = await client.chat.completions
  .stream({ ...request, stream_options: { include_usage: true } })
  .finalChatCompletion();
const refused = await new OpenAI({ baseURL, apiKey: "wrong" }).models
  .list()
  .catch((error) => [error instanceof OpenAI.AuthenticationError, error.code]);
console.log(JSON.stringify({ models, plain, streamed, refused }));
