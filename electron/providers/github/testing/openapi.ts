import { Ajv } from 'ajv';
import addFormats from 'ajv-formats';
import type { Exchange } from '../../../../practice/github/server.ts';
import { readReferenceJson } from '../../../../shared/testing/reference.ts';

/** Operations that the reference subset of the description omits. Octokit's generated types check their requests. */
const UNDESCRIBED_OPERATIONS = new Set([
  'repos/get-branch-rules',
  'repos/get-branch-protection',
  'actions/list-workflow-runs-for-repo',
  'actions/list-jobs-for-workflow-run',
  'actions/download-job-logs-for-workflow-run',
  'issues/list-for-repo',
  'issues/get',
  'issues/create',
  'issues/update',
  'issues/list-comments',
  'issues/create-comment',
  'pulls/update',
  'pulls/create-review',
  'pulls/list-review-comments',
  'pulls/create-reply-for-review-comment',
  'graphql',
]);

/** Ajv takes `nullable` only beside `type`, and wants null in a nullable `enum`. */
function toJsonSchema(node) {
  if (Array.isArray(node)) return node.map(toJsonSchema);
  if (node === null || typeof node !== 'object') return node;
  const { nullable, discriminator: _, ...rest } = node;
  const schema = Object.fromEntries(Object.entries(rest).map(([key, value]) => [key, toJsonSchema(value)]));
  return nullable === true ? { anyOf: [{ type: 'null' }, schema] } : schema;
}

/** Gives a function that lists the ways in which an exchange departs from GitHub's OpenAPI description. */
export function createOpenApiChecker(): (exchange: Exchange) => string[] {
  const { paths, components } = toJsonSchema(readReferenceJson('github/openapi-subset.json'));
  const ajv = addFormats(new Ajv({ strict: false, logger: false, code: { optimize: false } }));
  ajv.addSchema({ components }, 'github');
  const resolveRef = (node) =>
    node?.$ref ? components[node.$ref.split('/')[2]][node.$ref.split('/')[3]] : node;
  const getJsonSchema = (node) => resolveRef(node)?.content?.['application/json']?.schema;
  const validators = new Map();
  const listSchemaErrors = (label: string, schema, value): string[] => {
    if (!validators.has(schema)) {
      validators.set(schema, ajv.compile(JSON.parse(JSON.stringify(schema).replaceAll('"#/', '"github#/'))));
    }
    const validate = validators.get(schema);
    return validate(value) ? [] : [`${label}: ${ajv.errorsText(validate.errors)}`];
  };
  const operations = new Map(
    Object.entries(paths).flatMap(([path, methods]) =>
      Object.entries(methods).map(([method, operationSpec]) => [
        operationSpec.operationId,
        { path, method, ...operationSpec },
      ]),
    ),
  );

  function listRequestErrors(operationSpec, { request, body }: Exchange): string[] {
    const url = new URL(request.url!, 'http://localhost');
    const pattern = new RegExp(`^/api/v3${operationSpec.path.replace(/\{\w+\}/g, '[^/]+')}$`);
    const parameters = (operationSpec.parameters ?? []).map(resolveRef);
    const schema = getJsonSchema(operationSpec.requestBody);
    return [
      ...(request.method === operationSpec.method.toUpperCase() && pattern.test(url.pathname)
        ? []
        : [`route ${request.url}`]),
      ...(request.headers['x-github-api-version'] === '2022-11-28' ? [] : ['no pinned API version']),
      ...[...url.searchParams].flatMap(([name, value]) => {
        const parameter = parameters.find((each) => each.in === 'query' && each.name === name);
        if (!parameter) return [`unknown parameter ${name}`];
        return listSchemaErrors(
          name,
          parameter.schema,
          parameter.schema.type === 'integer' ? Number(value) : value,
        );
      }),
      ...Object.keys(body ?? {})
        .filter((field) => !(schema?.anyOf?.[1] ?? schema)?.properties[field])
        .map((field) => `unknown field ${field}`),
      ...(schema ? listSchemaErrors('request', schema, body) : []),
    ];
  }

  function listReplyErrors(operationSpec, { reply }: Exchange): string[] {
    if (!reply) return [];
    const schema = getJsonSchema(operationSpec.responses[reply.status]);
    return schema
      ? listSchemaErrors('reply', schema, JSON.parse(JSON.stringify(reply.body)))
      : [`undocumented status ${reply.status}`];
  }

  return (exchange) => {
    if (UNDESCRIBED_OPERATIONS.has(exchange.operation)) return [];
    const operationSpec = operations.get(exchange.operation);
    const errors = [
      ...listRequestErrors(operationSpec, exchange),
      ...listReplyErrors(operationSpec, exchange),
    ];
    return errors.map((error) => `${exchange.operation}: ${error}`);
  };
}
