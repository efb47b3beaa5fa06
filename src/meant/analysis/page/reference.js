// The OpenAPI description, as a page to read.

function referenceView({ paths, components }) {
  const named = (schema) => schema.$ref?.split("/").pop();
  function typeOf(schema = {}) {
    if (named(schema)) return h("a", { href: `#${named(schema)}` }, named(schema));
    if (schema.anyOf) return schema.anyOf.map((each, index) => [index > 0 && " or ", typeOf(each)]);
    if (schema.prefixItems) return `${schema.prefixItems.length} ${schema.prefixItems[0].type}s`;
    return schema.items ? ["list of ", typeOf(schema.items)] : (schema.type ?? "anything");
  }
  const fields = ({ properties, required = [] }) =>
    table(
      ["Field", "Type", ""],
      Object.entries(properties).map(([name, field]) => [
        [h("code", name), !required.includes(name) && h("span.soft", " optional")],
        typeOf(field),
        [field.description, field.default != null && ` By default ${field.default}.`],
      ]),
    );

  const requests = new Set();
  function operationCard(path, method, { description, requestBody, parameters = [], responses, security }) {
    const name = requestBody && named(requestBody.content["application/json"].schema);
    const body = components.schemas[name];
    requests.add(name);
    const command = [`curl ${new URL(`.${path}`, location)}`];
    if (security?.length) command.push('-H "Authorization: Bearer $MEANT_TOKEN"');
    if (body) command.push(`-d '${JSON.stringify(body.examples[0])}'`);
    const replies = Object.entries(responses).map(([status, { content }]) => {
      const [[media, { schema }]] = Object.entries(content);
      return h("span.chip", `${status} `, media.endsWith("json") ? typeOf(schema) : "text");
    });
    const query = parameters.map((each) => h("p", h("code", `?${each.name}=`), " ", each.description));
    return card(
      `${method.toUpperCase()} ${path}`,
      description,
      h("pre", command.join(" ")),
      body && fields(body),
      query,
      h("div.chips", replies),
    );
  }
  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map((entry) => operationCard(path, ...entry)),
  );
  const shapes = Object.entries(components.schemas).filter(([name]) => !requests.has(name));
  return [
    operations,
    shapes.map(([name, schema]) =>
      Object.assign(card(name, schema.description, fields(schema)), { id: name }),
    ),
  ];
}
