<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
{# A column chart. Every switch is spelt out, since Word, WPS and LibreOffice have different defaults. #}
<c:chartSpace xmlns:c="http://schemas.openxmlformats.org/drawingml/2006/chart" xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main" xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships">
  <c:roundedCorners val="0"/>
  <c:chart>
    <c:title><c:tx><c:rich><a:bodyPr/><a:p><a:r><a:rPr lang="zh-CN" sz="1050" b="0"/><a:t>{{ title }}</a:t></a:r></a:p></c:rich></c:tx><c:overlay val="0"/></c:title>
    <c:autoTitleDeleted val="0"/>
    <c:plotArea>
      <c:barChart>
        <c:barDir val="col"/><c:grouping val="clustered"/><c:varyColors val="0"/>
        <c:ser>
          <c:idx val="0"/><c:order val="0"/>
          <c:spPr><a:solidFill><a:srgbClr val="4F7F9F"/></a:solidFill></c:spPr><c:invertIfNegative val="0"/>
          <c:dLbls>
            <c:numFmt formatCode="{{ number_format }}" sourceLinked="0"/><c:showLegendKey val="0"/><c:showVal val="{% if columns|length > 20 %}0{% else %}1{% endif %}"/>
            <c:showCatName val="0"/><c:showSerName val="0"/><c:showPercent val="0"/><c:showBubbleSize val="0"/>
          </c:dLbls>
          <c:cat><c:strRef><c:f>Sheet1!$A$2:$A${{ columns|length|add:1 }}</c:f><c:strCache>
            <c:ptCount val="{{ columns|length }}"/>{% for label, value in columns %}<c:pt idx="{{ forloop.counter0 }}"><c:v>{{ label }}</c:v></c:pt>{% endfor %}
          </c:strCache></c:strRef></c:cat>
          <c:val><c:numRef><c:f>Sheet1!$B$2:$B${{ columns|length|add:1 }}</c:f><c:numCache>
            <c:ptCount val="{{ columns|length }}"/>{% for label, value in columns %}<c:pt idx="{{ forloop.counter0 }}"><c:v>{{ value }}</c:v></c:pt>{% endfor %}
          </c:numCache></c:numRef></c:val>
        </c:ser>
        <c:gapWidth val="70"/><c:axId val="1"/><c:axId val="2"/>
      </c:barChart>
      <c:catAx>
        <c:axId val="1"/><c:scaling><c:orientation val="minMax"/></c:scaling><c:delete val="0"/><c:axPos val="b"/>
        <c:majorTickMark val="none"/><c:minorTickMark val="none"/><c:tickLblPos val="nextTo"/><c:crossAx val="2"/><c:crosses val="autoZero"/>
      </c:catAx>
      <c:valAx>
        <c:axId val="2"/><c:scaling><c:orientation val="minMax"/>{% if are_shares %}<c:max val="1"/>{% endif %}<c:min val="0"/></c:scaling>
        <c:delete val="{{ are_shares|yesno:'0,1' }}"/><c:axPos val="l"/><c:numFmt formatCode="{{ number_format }}" sourceLinked="0"/>
        <c:majorTickMark val="out"/><c:minorTickMark val="none"/><c:tickLblPos val="nextTo"/><c:crossAx val="1"/><c:crosses val="autoZero"/>
        <c:crossBetween val="between"/>{% if are_shares %}<c:majorUnit val="0.2"/>{% endif %}
      </c:valAx>
    </c:plotArea>
    <c:plotVisOnly val="1"/>
  </c:chart>
  <c:txPr><a:bodyPr/><a:p><a:pPr><a:defRPr sz="900"><a:latin typeface="Times New Roman"/><a:ea typeface="宋体"/></a:defRPr></a:pPr></a:p></c:txPr>
  <c:externalData r:id="rId1"><c:autoUpdate val="0"/></c:externalData>
</c:chartSpace>
