import type { GetProductsRequest, GetProductsResponse } from '@aws-sdk/client-pricing';
import { REGION } from '../../cloud';
import type { Region } from '../region';
import type { InstanceTypeView } from '../views';
import { awsError, type Definitions, define, refuse } from './operation';
import { Pager } from './pager';

const USUAL = { operatingSystem: 'Linux', tenancy: 'Shared', preInstalledSw: 'NA', capacitystatus: 'Used' };

/** A type has many products. A query that leaves out a filter gets these others first, at made-up prices. */
const VARIANTS: readonly (readonly [attributes: Record<string, string>, priceFactor: number])[] = [
  [{ capacitystatus: 'AllocatedCapacityReservation' }, 0],
  [{ tenancy: 'Dedicated' }, 1.06],
  [{ preInstalledSw: 'SQL Std' }, 3.5],
  [{ operatingSystem: 'Windows' }, 1.96],
  [{}, 1],
];

function products(type: InstanceTypeView) {
  return VARIANTS.map(([variant, priceFactor], index) => {
    const sku = `${type.name.replace('.', '').toUpperCase()}${index}`;
    const attributes: Record<string, string> = {
      servicecode: 'AmazonEC2',
      instanceType: type.name,
      regionCode: REGION,
      location: 'US East (N. Virginia)',
      licenseModel: 'No License required',
      marketoption: 'OnDemand',
      ...USUAL,
      ...variant,
    };
    const rate = { unit: 'Hrs', pricePerUnit: { USD: (type.usdPerHour * priceFactor).toFixed(10) } };
    const term = { sku, priceDimensions: { [`${sku}.JRTCKXETXF.6YS6EN2CT7`]: rate } };
    return {
      product: { productFamily: 'Compute Instance', sku, attributes },
      terms: { OnDemand: { [`${sku}.JRTCKXETXF`]: term } },
    };
  });
}

export function pricing(region: Region): Definitions {
  const pager = new Pager<string>(region, { usual: 100, most: 100, error: 'InvalidParameterException' });
  return {
    GetProducts: define<GetProductsRequest, GetProductsResponse>({
      limit: ['GetProducts', 10, 5],
      handle({ ServiceCode, Filters = [], MaxResults, NextToken: token }) {
        if (region.market.priceListDown) throw awsError('InternalErrorException', 'An internal error occurred.', 500);
        if (ServiceCode !== 'AmazonEC2') refuse('InvalidParameterException', `Unknown service code ${ServiceCode}.`);
        const type = region.findType(Filters.find(({ Field }) => Field === 'instanceType')?.Value ?? '');
        const [PriceList, NextToken] = pager.page(MaxResults, token, () =>
          (type ? products(type) : [])
            .filter(({ product }) => Filters.every(({ Field = '', Value }) => product.attributes[Field] === Value))
            .map((each) => JSON.stringify(each)),
        );
        return { FormatVersion: 'aws_v1', PriceList, NextToken };
      },
    }),
  };
}
