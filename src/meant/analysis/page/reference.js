// The OpenAPI description, as a page to read.

function showReference({ openapi }, bar, main) {
  takeTokenFromAddress();
  const save = () => download("openapi.json", "application/json", JSON.stringify(openapi, null, 1));
  bar.append(
    h("b", "HTTP API"),
    h("span.push", action("openapi.json", save)),
    h("a", { href: "." }, "Workbench"),
  );
  fill(main, referenceView(openapi));
}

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
  const about =
    "It is the value of --token or MEANT_TOKEN that the server was started with. The commands below read it from your shell.";
  return [
    components.securitySchemes &&
      card("This server needs its token", about, h("pre", "export MEANT_TOKEN='the token'")),
    operations,
    shapes.map(([name, schema]) =>
      Object.assign(card(name, schema.description, fields(schema)), { id: name }),
    ),
  ];
}
