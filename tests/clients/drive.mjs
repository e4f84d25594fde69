// Asks once through the Node client named on the command line, and prints what it made of the reply.
import { createOpenAI } from "@ai-sdk/openai";
import { jsonSchema, streamText, tool } from "ai";
import OpenAI from "openai";

const [kind, baseURL, apiKey] = process.argv.slice(2);
const client = new OpenAI({ baseURL, apiKey, maxRetries: 0 });
const model = "gpt-test";
const parameters = { type: "object", properties: { command: { type: "string" } } };
const command = (source) => JSON.parse(source).command;

const clients = {
  async chat() {
    const messages = [{ role: "user", content: "Go on." }];
    const tools = [{ type: "function", function: { name: "bash", parameters } }];
    const message = await client.chat.completions.stream({ model, messages, tools }).finalMessage();
    return [message.content, (message.tool_calls ?? []).map((c) => command(c.function.arguments))];
  },
  async responses() {
    const tools = [{ type: "function", name: "bash", parameters }];
    const { output } = await client.responses.stream({ model, input: "Go on.", tools }).finalResponse();
    const text = output.flatMap((item) => item.content ?? []).map((part) => part.text);
    return [text.join(""), output.filter((item) => item.call_id).map((c) => command(c.arguments))];
  },
  async vercel() {
    const tools = { bash: tool({ inputSchema: jsonSchema(parameters) }) };
    const result = streamText({ model: createOpenAI({ baseURL, apiKey })(model), prompt: "Go on.", tools });
    return [await result.text, (await result.toolCalls).map((call) => call.input.command)];
  },
};

console.log(JSON.stringify(await clients[kind]()));
