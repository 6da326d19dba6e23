<?xml version="1.0" encoding="UTF-8"?>
<OpenSearchDescription xmlns="http://a9.com/-/spec/opensearch/1.1/">
  <ShortName>srcdex</ShortName>
  <Description>Search the source code{% if !projects.is_empty() %} of {{ projects }}{% endif %}</Description>
  <InputEncoding>UTF-8</InputEncoding>
  <Image type="image/svg+xml">{{ icon }}</Image>
  <Url type="text/html" method="get" template="{{ template }}"/>
</OpenSearchDescription>
