import { jsonFilesIn, textOf } from './data.js';

/** Holds requests and replies to SEMP's Swagger files, more strictly than those do: no unknown field is allowed. */

export const specifications = Object.fromEntries(
  jsonFilesIn('solace/spec').map((file) => [
    /(monitor|action|config)/.exec(file)[1],
    JSON.parse(textOf(`solace/spec/${file}`)),
  ]),
);

const types = {
  integer: (value) => Number.isInteger(value) || typeof value === 'bigint',
  number: (value) => typeof value === 'number',
  string: (value) => typeof value === 'string',
  boolean: (value) => typeof value === 'boolean',
  array: Array.isArray,
  object: (value) => typeof value === 'object' && value !== null && !Array.isArray(value),
};

function resolved(spec, node) {
  return node.$ref
    ? node.$ref
        .split('/')
        .slice(1)
        .reduce((part, key) => part[key], spec)
    : node;
}

function faultsOf(spec, node, value, at) {
  const schema = resolved(spec, node);
  const type = schema.type ?? 'object';
  if (!types[type](value)) return [`${at} is not of type ${type}`];
  if (schema.enum && !schema.enum.includes(value)) return [`${at} cannot be ${value}`];
  if (type === 'array') return value.flatMap((item) => faultsOf(spec, schema.items, item, `${at}[]`));
  if (type !== 'object') return [];
  const present = Object.entries(value).filter(([, item]) => item !== undefined);
  return [
    ...(schema.required ?? []).filter((key) => value[key] === undefined).map((key) => `${at}.${key} is missing`),
    ...present.flatMap(([key, item]) =>
      schema.properties?.[key]
        ? faultsOf(spec, schema.properties[key], item, `${at}.${key}`)
        : [`${at}.${key} is unknown`],
    ),
  ];
}

const patterns = new Map();
function matches(template, path) {
  if (!patterns.has(template)) patterns.set(template, new RegExp(`^${template.replace(/\{\w+\}/g, '[^/]+')}$`));
  return patterns.get(template).test(path);
}

/** The operation that an exchange is, and all that is wrong with it. */
export function judge({ method, path, query, body, reply }) {
  const spec = Object.values(specifications).find(({ basePath }) => path.startsWith(`${basePath}/`));
  const template = spec && Object.keys(spec.paths).find((each) => matches(each, path.slice(spec.basePath.length)));
  const operation = template && spec.paths[template][method.toLowerCase()];
  if (!operation) return { faults: [`${method} ${path} is no operation`] };

  const parameters = operation.parameters.map((parameter) => resolved(spec, parameter));
  const answer = resolved(spec, operation.responses['200'].schema);
  const faults = [];
  for (const [name, value] of query ? query.split('&').map((pair) => pair.split('=')) : []) {
    if (!parameters.some((parameter) => parameter.in === 'query' && parameter.name === name))
      faults.push(`it takes no ${name}`);
    if (name === 'count' && !(value >= 1 && value <= 100)) faults.push(`count cannot be ${value}`);
    if (name !== 'select' && name !== 'where') continue;
    const { properties } = resolved(spec, answer.properties.data.items ?? answer.properties.data);
    faults.push(
      ...value
        .split(',')
        .map((item) => /^\w*/.exec(item)[0])
        .filter((key) => !properties[key])
        .map((key) => `${key} cannot be selected`),
    );
  }
  const expected = parameters.find((parameter) => parameter.in === 'body');
  if (expected) faults.push(...faultsOf(spec, expected.schema, body, 'body'));
  else if (body !== undefined) faults.push('it takes no body');
  if (reply)
    faults.push(
      ...faultsOf(spec, reply.status === 200 ? answer : operation.responses.default.schema, reply.body, 'reply'),
    );
  const id = `${spec.basePath.split('/').at(-1)} ${operation.operationId}`;
  return { id, faults: faults.map((fault) => `${id}: ${fault}`) };
}
